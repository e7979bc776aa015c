#include "helpers_cuda/runtime/card.h"

#include <limits>

#include "helpers_cuda/runtime/check.h"
#include "helpers_cuda/runtime/cublas.h"
#include "helpers_cuda/runtime/stream.h"

namespace ndops::cuda {

CudaCard::CudaCard(int index) : index_(index) {
  check(cudaGetDeviceProperties(&properties_, index), "describe the card");
  make_current();
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): both enums are set below.
  cudaMemPoolProps pool{};
  pool.allocType = cudaMemAllocationTypePinned;
  pool.location.type = cudaMemLocationTypeDevice;
  pool.location.id = index;
  check(cudaMemPoolCreate(&pool_, &pool), "create a memory pool");
  // By default a pool gives all that is free back to the driver at each synchronisation.
  uint64_t kept_bytes = std::numeric_limits<uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
        "set up the memory pool");
}

std::string CudaCard::describe() const {
  return fmt::format("{}, sm_{}{}, {} MiB; {}", properties_.name, properties_.major,
                     properties_.minor, total_bytes() >> 20, describe_cublas());
}

std::unique_ptr<Stream> CudaCard::new_stream() {
  return std::make_unique<CudaStream>(*this);
}

int64_t CudaCard::reserved_bytes() const {
  uint64_t bytes = 0;
  make_current();
  check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &bytes),
        "measure the memory pool");
  return static_cast<int64_t>(bytes);
}

void CudaCard::trim() {
  make_current();
  // Memory is free only once its stream has come to the place where it was freed.
  check(cudaDeviceSynchronize(), "finish the card's work");
  check(cudaMemPoolTrimTo(pool_, 0), "trim the memory pool");
}

void CudaCard::make_current() const {
  check(cudaSetDevice(index_), "select the card");
}

void* CudaCard::allocate(int64_t bytes, cudaStream_t stream) {
  void* block = nullptr;
  make_current();
  cudaError_t status = cudaMallocFromPoolAsync(&block, bytes, pool_, stream);
  if (status == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    trim();
    status = cudaMallocFromPoolAsync(&block, bytes, pool_, stream);
  }
  if (status != cudaSuccess) check(status, fmt::format("allocate {} bytes on {}", bytes, device()));
  return block;
}

}  // namespace ndops::cuda
