#pragma once

#include <emulated_cub.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace cub {

template <class T>
struct DoubleBuffer {
  DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}
  T* Current() const { return d_buffers[selector]; }

  T* d_buffers[2];
  int selector = 0;
};

struct DeviceRadixSort {
  template <class Key, class Value>
  static cudaError_t SortPairs(void* storage, size_t& bytes, DoubleBuffer<Key>& keys,
                               DoubleBuffer<Value>& values, int count, int first_bit, int end_bit,
                               cudaStream_t stream) {
    const Key* const from_keys = keys.Current();
    const Value* const from_values = values.Current();
    if (storage != nullptr) {
      keys.selector ^= 1;
      values.selector ^= 1;
    }
    const auto sort = [=, to_keys = keys.Current(), to_values = values.Current()] {
      const int above = 8 * sizeof(Key) - end_bit;
      const auto digits = [&](int i) { return from_keys[i] << above >> above >> first_bit; };
      std::vector<int> order(count);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, digits);
      for (int i = 0; i < count; ++i) {
        to_keys[i] = from_keys[order[i]];
        to_values[i] = from_values[order[i]];
      }
    };
    return ndops::emulation::queue_cub_call(storage, bytes, stream,
                                            {keys.Current(), count * sizeof(Key)},
                                            {values.Current(), count * sizeof(Value)}, sort);
  }
};

}  // namespace cub
