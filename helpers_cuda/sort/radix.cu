// Sorts all elements by their keys, whatever their row, and then stably by their rows.

#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "core/sort_key.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"
#include "helpers_cuda/sort/sorting.h"

namespace ndops::cuda {
namespace {

template <class T>
__global__ void make_keys(const T* __restrict__ x, int size, bool descending,
                          SortKey<T>* __restrict__ keys, int* __restrict__ places) {
  for (const int64_t i : thread_items(size)) {
    keys[i] = sort_key(x[i], descending);
    places[i] = static_cast<int>(i);
  }
}

__global__ void find_rows(const int* __restrict__ places, int size, SmallDivider length,
                          uint32_t* __restrict__ rows) {
  for (const int64_t i : thread_items(size)) rows[i] = length.divide(places[i]).quotient;
}

template <class T>
__global__ void take_places(const T* __restrict__ x, const int* __restrict__ places, int length,
                            SmallDivider wanted, int size, T* __restrict__ values,
                            int64_t* __restrict__ indices) {
  for (const int64_t i : thread_items(size)) {
    const auto [row, rank] = wanted.divide(static_cast<int>(i));
    const int place = places[row * length + rank];
    indices[i] = place - row * length;
    values[i] = x[place];
  }
}

/// `keys` has room for twice `size`.
template <class Key>
void order_places(const LaunchContext& context, Key* keys, int size, int bits,
                  cub::DoubleBuffer<int>& places) {
  cub::DoubleBuffer<Key> both(keys, keys + size);
  run_cub(context, [&](void* storage, size_t& bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, both, places, size, 0, bits, stream);
  });
}

}  // namespace

void sort_by_radix(const Sorting& sorting) {
  const LaunchContext& context = sorting.context;
  const Tensor& x = sorting.x;
  const Tensor& values = sorting.values;
  const auto size = static_cast<int>(x.size());
  const DeviceScratch<int> room(context, 2 * x.size());
  cub::DoubleBuffer<int> places(room.data(), room.data() + size);
  dispatch<kFoldingTypes>(x.dtype(), [&]<class T>() {
    const DeviceScratch<SortKey<T>> keys(context, 2 * x.size());
    launch(context, thread_for_each(size), make_keys<T>, x.data<T>(), size, sorting.descending,
           keys.data(), places.Current());
    order_places(context, keys.data(), size, 8 * sizeof(T), places);
    if (x.dim(0) > 1) {
      auto* const rows = reinterpret_cast<uint32_t*>(keys.data());
      launch(context, thread_for_each(size), find_rows, places.Current(), size,
             SmallDivider(x.dim(1)), rows);
      order_places(context, rows, size, std::bit_width(static_cast<uint64_t>(x.dim(0) - 1)),
                   places);
    }
    launch(context, thread_for_each(values.size()), take_places<T>, x.data<T>(), places.Current(),
           static_cast<int>(x.dim(1)), SmallDivider(values.dim(1)), static_cast<int>(values.size()),
           values.mutable_data<T>(), sorting.indices.mutable_data<int64_t>());
  });
}

}  // namespace ndops::cuda
