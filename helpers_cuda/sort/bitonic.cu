// A bitonic sort of each row's keys and indices, padded to a power of two. Steps between entries
// that share a tile run in shared memory, and each longer one is a launch.

#include <bit>

#include "core/sort_key.h"
#include "helpers_cuda/kernels/launch.cuh"
#include "helpers_cuda/sort/sorting.h"

namespace ndops::cuda {
namespace {

constexpr int kTile = 4 * kBlockThreads;

struct Entry {
  uint64_t key;
  int64_t index;
};

template <class T>
__global__ void make_entries(const T* __restrict__ x, int64_t length, int64_t padded, int64_t size,
                             bool descending, Entry* __restrict__ entries) {
  for (const int64_t i : thread_items(size)) {
    const int64_t index = i & (padded - 1);
    entries[i] = {
        index < length ? sort_key(x[i / padded * length + index], descending) : UINT64_MAX, index};
  }
}

/// Orders the pair with this number in one step of merging runs of `run` entries. The first step
/// pairs mirror images, and later ones entries `distance` apart, so every run comes out rising.
__device__ void order_pair(Entry* entries, int64_t pair, int64_t run, int64_t distance) {
  const int64_t low = 2 * pair - (pair & (distance - 1));
  const int64_t high = low ^ (2 * distance == run ? run - 1 : distance);
  const Entry a = entries[low];
  const Entry b = entries[high];
  if (b.key < a.key || (b.key == a.key && b.index < a.index)) {
    entries[low] = b;
    entries[high] = a;
  }
}

__global__ void order_far_pairs(Entry* entries, int64_t pairs, int64_t run, int64_t distance) {
  for (const int64_t pair : thread_items(pairs)) order_pair(entries, pair, run, distance);
}

/// Takes all steps within a tile, for each length of run from `first_run` to `last_run`.
__global__ void order_tiles(Entry* entries, int64_t size, int64_t first_run, int64_t last_run) {
  __shared__ Entry tile[kTile];
  for (const int64_t block : block_items(ceil_divide(size, kTile))) {
    Entry* own = entries + block * kTile;
    const int64_t left = size - block * kTile;
    const int count = left < kTile ? static_cast<int>(left) : kTile;
    for (int i = thread_in_block(); i < count; i += kBlockThreads) tile[i] = own[i];
    __syncthreads();
    for (int64_t run = first_run; run <= last_run; run *= 2) {
      for (int64_t distance = (run < kTile ? run : kTile) / 2; distance > 0; distance /= 2) {
        for (int pair = thread_in_block(); pair < count / 2; pair += kBlockThreads) {
          order_pair(tile, pair, run, distance);
        }
        __syncthreads();
      }
    }
    for (int i = thread_in_block(); i < count; i += kBlockThreads) own[i] = tile[i];
    __syncthreads();
  }
}

template <class T>
__global__ void take_first(const T* __restrict__ x, int64_t length,
                           const Entry* __restrict__ entries, int64_t padded, int64_t wanted,
                           int64_t size, T* __restrict__ values, int64_t* __restrict__ indices) {
  for (const int64_t i : thread_items(size)) {
    const int64_t row = i / wanted;
    const int64_t index = entries[row * padded + i % wanted].index;
    indices[i] = index;
    values[i] = x[row * length + index];
  }
}

}  // namespace

void sort_by_network(const Sorting& sorting) {
  const LaunchContext& context = sorting.context;
  const Tensor& x = sorting.x;
  const Tensor& values = sorting.values;
  const int64_t length = x.dim(1);
  const auto padded = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(length)));
  const int64_t size = x.dim(0) * padded;
  const DeviceScratch<Entry> entries(context, size);
  const Grid tiles{ceil_divide(size, kTile)};
  dispatch<kFoldingTypes>(x.dtype(), [&]<class T>() {
    launch(context, thread_for_each(size), make_entries<T>, x.data<T>(), length, padded, size,
           sorting.descending, entries.data());
    launch(context, tiles, order_tiles, entries.data(), size, int64_t{2},
           std::min<int64_t>(padded, kTile));
    for (int64_t run = 2 * kTile; run <= padded; run *= 2) {
      for (int64_t distance = run / 2; distance >= kTile; distance /= 2) {
        launch(context, thread_for_each(size / 2), order_far_pairs, entries.data(), size / 2, run,
               distance);
      }
      launch(context, tiles, order_tiles, entries.data(), size, run, run);
    }
    launch(context, thread_for_each(values.size()), take_first<T>, x.data<T>(), length,
           entries.data(), padded, values.dim(1), values.size(), values.mutable_data<T>(),
           sorting.indices.mutable_data<int64_t>());
  });
}

}  // namespace ndops::cuda
