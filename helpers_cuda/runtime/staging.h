#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>

namespace ndops::cuda {

/// Moves ordinary host memory over the bus through a ring of pinned buffers, so that the host fills
/// or empties one while the card works on another. The stream's card must be current.
class Staging {
 public:
  void upload(const std::byte* source, std::byte* target, int64_t bytes, cudaStream_t stream);
  void download(const std::byte* source, std::byte* target, int64_t bytes, cudaStream_t stream);

 private:
  static constexpr int kBuffers = 4;
  static constexpr int64_t kBufferBytes = 2 << 20;

  struct Buffer {
    void* data = nullptr;
    /// Follows the last copy that was queued to or from it.
    cudaEvent_t copied = nullptr;
  };

  /// The buffer for a transfer's `chunk`, made on first use.
  const Buffer& buffer(int64_t chunk);

  std::mutex mutex_;
  std::array<Buffer, kBuffers> buffers_{};
  /// Uploads take turns, so that a few small ones in a row never wait.
  int64_t uploaded_chunks_ = 0;
};

}  // namespace ndops::cuda
