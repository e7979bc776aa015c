#pragma once

#include <limits>
#include <span>

#include "core/host_device.h"
#include "core/pixel_types.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

/// Neighbouring points in a row of a structuring element, from the offset (down, right) on.
struct ElementRun {
  int32_t down;
  int32_t right;
  int32_t length;
};

/// The greatest of samples, or the least. NaN wins.
template <class T, bool Greatest>
struct Extreme {
  static constexpr T kMost =
      std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();
  static constexpr T kLeast = std::is_integral_v<T> ? 0 : -kMost;
  /// That of no samples.
  static constexpr T kNeutral = Greatest ? kLeast : kMost;

  NDOPS_HOST_DEVICE static T of(T a, T b) {
    const T chosen = (Greatest ? a > b : a < b) ? a : b;
    return a != a ? a : chosen;  // NOLINT(misc-redundant-expression): NaN
  }
};

}  // namespace ndops

namespace ndops::helpers {

/// The greatest or least sample under an element, leaving out what lies outside the picture. The
/// tensors are contiguous [batch, height, width, channels] and not empty. There is at least one
/// run, and they are in order of length.
NDOPS_API inline constinit HelperSlot<void(const Tensor& images, std::span<const ElementRun> runs,
                                           bool greatest, const Tensor& result)>
    element_extremes{"element_extremes", InCudaPlugin{}};

}  // namespace ndops::helpers
