#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

#include "core/integer_math.h"
#include "helpers_cuda/runtime/check.h"
#include "helpers_cuda/runtime/plugin.h"
#include "helpers_cuda/runtime/stream.h"
#include "ndops/tensor.h"

// What every kernel's file needs. docs/cuda.md walks through one.

namespace ndops::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kAllLanes = 0xffffffffU;
inline constexpr int kBlockThreads = 256;

/// What the atomic functions take, which is another type than uint64_t.
using Atomic64 = unsigned long long;

/// One-dimensional. A card may give fewer blocks than are asked for, so kernels take their work
/// from block_items() or thread_items().
struct Grid {
  int64_t blocks = 1;
  int threads = kBlockThreads;
};

inline Grid thread_for_each(int64_t items) {
  return {ceil_divide(items, kBlockThreads)};
}

/// Queues a kernel on the context's stream; nothing if the grid is empty.
template <class... Parameters, class... Arguments>
void launch(const LaunchContext& context, Grid grid, void (*kernel)(Parameters...),
            const Arguments&... arguments) {
  if (grid.blocks == 0) return;
  CudaStream& stream = CudaStream::of(context);
  const int64_t most_blocks = stream.card().properties().maxGridSize[0];
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(std::min(grid.blocks, most_blocks)));
  config.blockDim = dim3(grid.threads);
  config.stream = stream.native();
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

/// first, first + step, ... while below `count`, for a range-based for.
struct Items {
  int64_t first;
  int64_t step;
  int64_t count;

  __device__ Items begin() const { return *this; }
  __device__ int64_t end() const { return count; }
  __device__ int64_t operator*() const { return first; }
  __device__ void operator++() { first += step; }
  __device__ bool operator!=(int64_t limit) const { return first < limit; }
};

/// This thread's share of `count` items. Neighbouring threads get neighbouring items.
__device__ inline Items thread_items(int64_t count) {
  return {int64_t{blockIdx.x} * blockDim.x + threadIdx.x, int64_t{gridDim.x} * blockDim.x, count};
}

/// This block's share. A loop that uses shared memory needs a barrier between its turns.
__device__ inline Items block_items(int64_t count) {
  return {blockIdx.x, gridDim.x, count};
}

__device__ inline int thread_in_block() {
  return static_cast<int>(threadIdx.x);
}
__device__ inline int lane_in_warp() {
  return thread_in_block() % kWarpSize;
}
__device__ inline int warp_in_block() {
  return thread_in_block() / kWarpSize;
}

/// Of a mask that is not 0.
__device__ inline int lowest_bit(unsigned mask) {
  return __ffs(static_cast<int>(mask)) - 1;
}
__device__ inline int highest_bit(unsigned mask) {
  return 31 - __clz(static_cast<int>(mask));
}

template <class T>
const T* data_or_null(const Tensor& tensor) {
  return tensor.defined() ? tensor.data<T>() : nullptr;
}

/// An uninitialised array on the context's card. It may be dropped while kernels that use it are
/// still queued.
template <class T>
class DeviceScratch {
 public:
  DeviceScratch(const LaunchContext& context, int64_t size)
      : bytes_(Tensor::empty(DType::uint8, {checked_multiply(size, sizeof(T))}, context.device)) {}

  T* data() const { return reinterpret_cast<T*>(bytes_.mutable_bytes()); }

  void fill_bytes(const LaunchContext& context, int byte) const {
    check(cudaMemsetAsync(data(), byte, bytes_.size(), CudaStream::of(context).native()),
          "clear memory");
  }

  /// Waits for the stream, so it is only for what the host must know: a size or a refusal.
  T read(const LaunchContext& context, int64_t index = 0) const {
    T value;
    CudaStream::of(context).download(data() + index, &value, sizeof value);
    return value;
  }

 private:
  Tensor bytes_;
};

/// Runs algorithm(storage, bytes, stream), a call of CUB: once for its size and once for its work.
template <class Algorithm>
void run_cub(const LaunchContext& context, const Algorithm& algorithm) {
  size_t bytes = 0;
  check(algorithm(nullptr, bytes, CudaStream::of(context).native()), "size CUB's storage");
  const DeviceScratch<std::byte> storage(context, std::max<int64_t>(bytes, 1));
  check(algorithm(storage.data(), bytes, CudaStream::of(context).native()), "run CUB");
}

}  // namespace ndops::cuda
