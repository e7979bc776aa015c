#pragma once

#include "core/pixel_types.h"
#include "core/thresholds.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

inline constexpr DTypeSet kThresholdTypes{DType::uint8, DType::float32, DType::float64};

struct ThresholdRule {
  ThresholdMode mode;
  double level;
  double high;
};

}  // namespace ndops

// Every tensor here is contiguous and not empty.

namespace ndops::helpers {

/// `levels` is undefined, or holds an int32 for each of as many equal parts of the samples, in
/// place of the rule's. `result` may be `samples`.
NDOPS_API inline constinit HelperSlot<void(const Tensor& samples, const ThresholdRule& rule,
                                           const Tensor& levels, const Tensor& result)>
    threshold{"threshold", InCudaPlugin{}};

/// Gives otsu_level() as int32 for each of levels.size() equal parts of the uint8 samples.
NDOPS_API inline constinit HelperSlot<void(const Tensor& samples, const Tensor& levels)>
    otsu_levels{"otsu_levels", InCudaPlugin{}};

/// `means` is uint8 or float32, and the others are uint8.
NDOPS_API inline constinit HelperSlot<void(const Tensor& samples, const Tensor& means,
                                           const LocalThresholder& rule, const Tensor& result)>
    threshold_locally{"threshold_locally", InCudaPlugin{}};

/// Takes the means over a square of an odd `size` in uint8 [batch, height, width, channels], whose
/// edges repeat.
NDOPS_API inline constinit HelperSlot<void(const Tensor& images, int64_t size,
                                           const LocalThresholder& rule, const Tensor& result)>
    threshold_by_box{"threshold_by_box", InCudaPlugin{}};

}  // namespace ndops::helpers
