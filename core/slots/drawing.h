#pragma once

#include <array>
#include <span>

#include "core/convert_element.h"
#include "core/slots/image.h"

namespace ndops {

/// In the canvas's range; whole numbers from 0 to 255 for uint8.
using Ink = std::array<float, 4>;

/// A rectangle of one colour within an image.
struct Patch {
  /// Larger rectangles are cut into bands of about so many pixels, to share out the work.
  static constexpr int64_t kPixels = 4096;

  int64_t image;
  int32_t top;
  int32_t left;
  int32_t rows;
  int32_t columns;
  Ink color;
};

/// A pixel's channel with a colour laid over it.
template <class T>
NDOPS_HOST_DEVICE T tinted(T channel, float color, float opacity) {
  const float mix = static_cast<float>(channel) * (1 - opacity) + color * opacity;
  if constexpr (std::is_same_v<T, uint8_t>) {
    return static_cast<uint8_t>(static_cast<int>(mix + 0.5F));  // NOLINT(*-incorrect-roundings)
  } else {
    return convert_element<T>(mix);
  }
}

// Each canvas is contiguous, not empty, [N, H, W, up to 4], and of one of kCanvasTypes.

namespace helpers {

/// Later patches cover earlier ones. They are on the host.
NDOPS_API inline constinit HelperSlot<void(std::span<const Patch> patches, const Tensor& canvas)>
    paint_patches{"paint_patches", InCudaPlugin{}};

/// `labels` is contiguous int32 or int64 [N, H, W], and `colors` float32 [color, 4]. Label k gets
/// colour k - 1, counted round; those below 1 get none.
NDOPS_API inline constinit HelperSlot<void(const Tensor& labels, const Tensor& colors,
                                           float opacity, const Tensor& canvas)>
    tint_labels{"tint_labels", InCudaPlugin{}};

/// Gives each pixel of the int32 `labels` [N, H, W] the number, from 1, of the first mask of its
/// image that has it, or 0. `masks` is contiguous bool [mask, H, W], and `images` int64 [mask].
NDOPS_API inline constinit HelperSlot<void(const Tensor& masks, const Tensor& images,
                                           const Tensor& labels)>
    number_masks{"number_masks", InCudaPlugin{}};

}  // namespace helpers
}  // namespace ndops
