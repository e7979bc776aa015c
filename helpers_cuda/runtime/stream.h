#pragma once

#include <cuda_runtime.h>

#include <atomic>
#include <mutex>

#include "core/backend.h"
#include "helpers_cuda/runtime/card.h"
#include "helpers_cuda/runtime/cublas.h"
#include "helpers_cuda/runtime/staging.h"

namespace ndops::cuda {

class CudaStream final : public Stream {
 public:
  /// The stream of a helper's call.
  static CudaStream& of(const LaunchContext& context) {
    return static_cast<CudaStream&>(stream_for(context.device, context));
  }

  explicit CudaStream(CudaCard& card);

  void* allocate(int64_t bytes) override { return card_.allocate(bytes, stream_); }
  void free(void* block) noexcept override;
  void upload(const void* source, void* target, int64_t bytes) override;
  void download(const void* source, void* target, int64_t bytes) override;
  void wait_for(Stream& other) override;
  void synchronize() override;

  const CudaCard& card() const { return card_; }
  CublasHandle& cublas() { return cublas_; }
  /// The stream to give a CUDA call, with its card made current.
  cudaStream_t native();

 private:
  CudaCard& card_;
  cudaStream_t stream_ = nullptr;
  Staging staging_;
  CublasHandle cublas_;
  std::mutex waiting_;
  cudaEvent_t awaited_ = nullptr;
  /// free() cannot throw, so the stream's next use reports its failure.
  std::atomic<cudaError_t> failed_free_ = cudaSuccess;
};

}  // namespace ndops::cuda
