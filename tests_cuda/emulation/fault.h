#pragma once

#include <cuda_runtime.h>

namespace ndops::emulation {

/// What went wrong, if anything.
struct Fault {
  cudaError_t status = cudaSuccess;
  const char* text = "no error";

  explicit operator bool() const { return status != cudaSuccess; }
};

}  // namespace ndops::emulation
