#pragma once

#include <cuda_runtime.h>

#include <string_view>

#include "ndops/error.h"

namespace ndops::cuda {

/// Throws unless a CUDA call succeeded. `action` completes "CUDA failed to ...".
inline void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  // The runtime also keeps the status for the thread, where CUB would take it for its own.
  static_cast<void>(cudaGetLastError());
  const ErrorCode code = status == cudaErrorMemoryAllocation         ? ErrorCode::out_of_memory
                         : status == cudaErrorNoKernelImageForDevice ? ErrorCode::unsupported
                                                                     : ErrorCode::internal;
  fail(code, "CUDA failed to {}: {}", action, cudaGetErrorString(status));
}

}  // namespace ndops::cuda
