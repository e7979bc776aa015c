#pragma once

#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

inline constexpr DTypeSet kCanvasTypes{DType::uint8, DType::float16, DType::float32};
inline constexpr DTypeSet kColorTypes = kFloats | DTypeSet{DType::uint8, DType::uint16};

}  // namespace ndops

// Every tensor here is contiguous, and no output is empty.

namespace ndops::helpers {

/// `colors` is undefined or empty for the default palette. `canvas` may be `images`.
NDOPS_API inline constinit HelperSlot<void(const Tensor& images, const Tensor& boxes,
                                           const Tensor& colors, int64_t thickness,
                                           const Tensor& canvas)>
    draw_bounding_boxes{"draw_bounding_boxes", InCudaPlugin{}};

NDOPS_API inline constinit HelperSlot<void(const Tensor& pixel_boxes, int64_t height, int64_t width,
                                           const Tensor& unit_boxes)>
    normalize_boxes{"normalize_boxes", InCudaPlugin{}};

/// `images` has 3 or 4 channels.
NDOPS_API inline constinit HelperSlot<void(const Tensor& images, const Tensor& gray)> rgb_to_gray{
    "rgb_to_gray", InCudaPlugin{}};

}  // namespace ndops::helpers
