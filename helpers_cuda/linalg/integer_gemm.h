#pragma once

#include <cstdint>

#include "helpers_cuda/runtime/cublas.h"

namespace ndops::cuda {

/// The products that cuBLAS lacks. They wrap around.
void gemm(const LaunchContext& context, const Gemm<int32_t>& product);
void gemm(const LaunchContext& context, const Gemm<int64_t>& product);

}  // namespace ndops::cuda
