#pragma once

#include <cstdint>
#include <type_traits>

#include "core/host_device.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

/// Evenly spaced numbers. Integers wrap around, and floats are rounded once from float64.
struct Progression {
  uint64_t integer_start = 0;
  uint64_t integer_step = 1;
  double start = 0;
  double step = 1;

  template <class T>
  NDOPS_HOST_DEVICE T at(int64_t index) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(integer_start + static_cast<uint64_t>(index) * integer_step);
    } else {
      return static_cast<T>(start + static_cast<double>(index) * step);
    }
  }
};

inline constexpr DTypeSet kProgressionTypes = kIndices | DTypeSet{DType::float32, DType::float64};

namespace helpers {

/// `result` is contiguous and of one of kProgressionTypes.
NDOPS_API inline constinit HelperSlot<void(const Progression& numbers, const Tensor& result)>
    progression{"progression", InCudaPlugin{}};

}  // namespace helpers
}  // namespace ndops
