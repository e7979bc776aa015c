#pragma once

#include <emulated_cub.h>

#include <algorithm>

namespace cub {

struct DeviceMergeSort {
  template <class Key, class Count, class Less>
  static cudaError_t StableSortKeys(void* storage, size_t& bytes, Key* keys, Count count, Less less,
                                    cudaStream_t stream) {
    const ndops::emulation::Range range{keys, count * sizeof(Key)};
    return ndops::emulation::queue_cub_call(storage, bytes, stream, range, range,
                                            [=] { std::stable_sort(keys, keys + count, less); });
  }
};

}  // namespace cub
