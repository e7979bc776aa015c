#include "helpers_cuda/runtime/staging.h"

#include <algorithm>
#include <cstring>

#include "core/integer_math.h"
#include "helpers_cuda/runtime/check.h"

namespace ndops::cuda {

const Staging::Buffer& Staging::buffer(int64_t chunk) {
  Buffer& chosen = buffers_[chunk % kBuffers];
  if (chosen.data == nullptr) {
    check(cudaHostAlloc(&chosen.data, kBufferBytes, cudaHostAllocDefault), "pin host memory");
  }
  if (chosen.copied == nullptr) {
    check(cudaEventCreateWithFlags(&chosen.copied, cudaEventDisableTiming), "create an event");
  }
  return chosen;
}

void Staging::upload(const std::byte* source, std::byte* target, int64_t bytes,
                     cudaStream_t stream) {
  const std::lock_guard lock(mutex_);
  for (int64_t start = 0; start < bytes; start += kBufferBytes) {
    const int64_t size = std::min(bytes - start, kBufferBytes);
    const Buffer& staged = buffer(uploaded_chunks_++);
    check(cudaEventSynchronize(staged.copied), "finish the queued work");
    std::memcpy(staged.data, source + start, size);
    check(cudaMemcpyAsync(target + start, staged.data, size, cudaMemcpyHostToDevice, stream),
          "copy to the card");
    check(cudaEventRecord(staged.copied, stream), "record an event");
  }
}

void Staging::download(const std::byte* source, std::byte* target, int64_t bytes,
                       cudaStream_t stream) {
  const std::lock_guard lock(mutex_);
  const int64_t chunks = ceil_divide(bytes, kBufferBytes);
  const auto size_of = [&](int64_t chunk) {
    return std::min(bytes - chunk * kBufferBytes, kBufferBytes);
  };
  for (int64_t chunk = 0, queued = 0; chunk < chunks; ++chunk) {
    // An upload that still needs one of these buffers is ahead in the same stream.
    for (; queued < std::min(chunk + kBuffers, chunks); ++queued) {
      const Buffer& ahead = buffer(queued);
      check(cudaMemcpyAsync(ahead.data, source + queued * kBufferBytes, size_of(queued),
                            cudaMemcpyDeviceToHost, stream),
            "copy from the card");
      check(cudaEventRecord(ahead.copied, stream), "record an event");
    }
    const Buffer& staged = buffer(chunk);
    check(cudaEventSynchronize(staged.copied), "finish the queued work");
    std::memcpy(target + chunk * kBufferBytes, staged.data, size_of(chunk));
  }
}

}  // namespace ndops::cuda
