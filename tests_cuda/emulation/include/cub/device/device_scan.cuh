#pragma once

#include <emulated_cub.h>

#include <utility>

namespace cub {

struct DeviceScan {
  /// The form that works in place.
  template <class T, class Scan, class Count>
  static cudaError_t ExclusiveScan(void* storage, size_t& bytes, T* data, Scan scan, T initial,
                                   Count count, cudaStream_t stream) {
    const ndops::emulation::Range range{data, count * sizeof(T)};
    return ndops::emulation::queue_cub_call(storage, bytes, stream, range, range, [=] {
      T total = initial;
      for (Count i = 0; i < count; ++i) data[i] = std::exchange(total, scan(total, data[i]));
    });
  }
};

}  // namespace cub
