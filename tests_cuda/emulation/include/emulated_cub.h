#pragma once

#include <cuda_runtime.h>

namespace ndops::emulation {

/// CUB's rule: null storage asks for its size and does no work; else it must be that large.
inline cudaError_t queue_cub_call(void* storage, size_t& bytes, cudaStream_t stream, Range input,
                                  Range output, std::function<void()> work) {
  constexpr size_t kStorageBytes = 767;
  if (storage == nullptr) {
    bytes = kStorageBytes;
    return cudaSuccess;
  }
  if (bytes < kStorageBytes) return cudaErrorInvalidValue;
  return queue_library_call(stream, {{storage, bytes}, input, output}, std::move(work));
}

}  // namespace ndops::emulation
