#include "helpers_cuda/runtime/stream.h"

#include "helpers_cuda/runtime/check.h"

namespace ndops::cuda {

CudaStream::CudaStream(CudaCard& card) : Stream(card.device()), card_(card) {
  card_.make_current();
  // Non-blocking, so that other libraries' work on the legacy default stream does not stall it.
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
  check(cudaEventCreateWithFlags(&awaited_, cudaEventDisableTiming), "create an event");
}

cudaStream_t CudaStream::native() {
  if (failed_free_.load() != cudaSuccess) check(failed_free_.exchange(cudaSuccess), "free memory");
  card_.make_current();
  return stream_;
}

void CudaStream::free(void* block) noexcept {
  if (cudaSetDevice(device().index) != cudaSuccess ||
      cudaFreeAsync(block, stream_) != cudaSuccess) {
    failed_free_ = cudaGetLastError();
  }
}

void CudaStream::upload(const void* source, void* target, int64_t bytes) {
  staging_.upload(static_cast<const std::byte*>(source), static_cast<std::byte*>(target), bytes,
                  native());
}

void CudaStream::download(const void* source, void* target, int64_t bytes) {
  staging_.download(static_cast<const std::byte*>(source), static_cast<std::byte*>(target), bytes,
                    native());
}

void CudaStream::wait_for(Stream& other) {
  // A wait keeps what the event stood for at the time, so one event serves them all.
  const std::lock_guard lock(waiting_);
  check(cudaEventRecord(awaited_, static_cast<CudaStream&>(other).native()), "record an event");
  check(cudaStreamWaitEvent(native(), awaited_, 0), "wait for another stream");
}

void CudaStream::synchronize() {
  check(cudaStreamSynchronize(native()), "finish the queued work");
}

}  // namespace ndops::cuda
