#pragma once

#include <cuda_runtime.h>

#include "core/backend.h"

namespace ndops::cuda {

/// A GPU, with a memory pool that is not shared with other libraries in the process.
class CudaCard final : public Card {
 public:
  explicit CudaCard(int index);

  std::string describe() const override;
  std::unique_ptr<Stream> new_stream() override;
  int64_t total_bytes() const override { return static_cast<int64_t>(properties_.totalGlobalMem); }
  int64_t reserved_bytes() const override;
  void trim() override;

  Device device() const { return {DeviceType::cuda, index_}; }
  const cudaDeviceProp& properties() const { return properties_; }
  /// Points this thread's CUDA calls at the card.
  void make_current() const;
  void* allocate(int64_t bytes, cudaStream_t stream);

 private:
  int index_;
  cudaDeviceProp properties_{};
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace ndops::cuda
