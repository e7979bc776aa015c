#pragma once

#include "core/host_device.h"
#include "core/taps.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

/// How weighted sums become results.
enum class Rounding : uint8_t {
  /// Floats are left as they are. A uint8 target gets the nearest value, with halves going up.
  natural,
  /// Pillow's, for uint8 only: fixed point, along the width first, and rounded after each axis.
  fixed_point,
};

/// Resamples the height and the width of [images, height, width, channels].
struct PlaneTaps {
  const Taps& rows;
  const Taps& columns;
};

/// What sums are kept in.
inline DType sum_dtype(DType source, Rounding rounding) {
  if (rounding == Rounding::fixed_point) return DType::int32;
  return source == DType::float64 ? DType::float64 : DType::float32;
}

/// Pillow's rounding of a colour's product with its alpha, and of the way back.
NDOPS_HOST_DEVICE inline uint8_t weigh_by_alpha(unsigned color, unsigned alpha, bool undo) {
  if (!undo) return static_cast<uint8_t>((color * alpha + 127) / 255);
  const unsigned restored = alpha == 0 ? color : 255 * color / alpha;
  return static_cast<uint8_t>(restored < 255 ? restored : 255);
}

}  // namespace ndops

// The source is contiguous. The target's channels are adjacent, and its other strides are free.

namespace ndops::helpers {

/// For taps of width 1, and any one dtype but strings.
NDOPS_API inline constinit HelperSlot<void(const Tensor& source, const PlaneTaps& taps,
                                           const Tensor& target)>
    pick_pixels{"pick_pixels", InCudaPlugin{}};

/// Both are float64, or each is uint8 or float32. With fixed point the target is contiguous.
NDOPS_API inline constinit HelperSlot<void(const Tensor& source, const PlaneTaps& taps,
                                           Rounding rounding, const Tensor& target)>
    blend_pixels{"blend_pixels", InCudaPlugin{}};

/// Multiplies the colours of uint8 [..., channels] by the last channel, or undoes that, as
/// weigh_by_alpha() does. Both are contiguous, and may be the same tensor.
NDOPS_API inline constinit HelperSlot<void(const Tensor& images, bool undo, const Tensor& result)>
    premultiply_alpha{"premultiply_alpha", InCudaPlugin{}};

}  // namespace ndops::helpers
