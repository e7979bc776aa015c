#pragma once

#include "core/color_models.h"
#include "core/pixel_types.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

struct PixelFormat {
  ColorModel model;
  /// 1, 3, or 4 with alpha last.
  int channels;
  /// The channel of each of the model's components; all 0 for grey.
  int places[3];
};

}  // namespace ndops

// All tensors are contiguous and not empty, and have one of kPixelTypes and equally many pixels.

namespace ndops::helpers {

/// The result's alpha is `alpha` if that is defined, or else the source's, or else opaque.
NDOPS_API inline constinit HelperSlot<void(const Tensor& source, const PixelFormat& from,
                                           const Tensor& alpha, const PixelFormat& to,
                                           const Tensor& result)>
    convert_color{"convert_color", InCudaPlugin{}};

/// The foreground has 4 channels, and the other two both have 3 or 4.
NDOPS_API inline constinit HelperSlot<void(const Tensor& background, const Tensor& foreground,
                                           const Tensor& result)>
    alpha_composite{"alpha_composite", InCudaPlugin{}};

}  // namespace ndops::helpers
