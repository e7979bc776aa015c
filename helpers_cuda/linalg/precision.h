#pragma once

#include <cstdlib>
#include <string_view>

#include "helpers_cuda/kernels/dense.h"

namespace ndops::cuda {

/// Whether float32 products of values that came as `dtype` may run on tensor cores. TF32 holds
/// every 16-bit float exactly, so those lose nothing by it; float32 needs the user's word.
inline bool allows_tf32(DType dtype) {
  if (dtype != DType::float32) return widened(dtype) != dtype;
  const char* const setting = std::getenv("NDOPS_CUDA_TF32");
  return setting != nullptr && std::string_view(setting) == "1";
}

}  // namespace ndops::cuda
