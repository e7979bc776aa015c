#pragma once

#include <variant>

#include "core/point_samplers.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

inline constexpr DTypeSet kSampledTypes{DType::float32, DType::float64};

struct PointSampling {
  std::variant<GridSampler<1>, GridSampler<2>, GridSampler<4>, CropSampler, RoiSampler,
               DeformSampler>
      sampler;
  /// In the source.
  int64_t channel_stride;

  /// Whether a point is the largest of its weighted taps and its constant, and not their sum.
  bool takes_max() const {
    const auto* const roi = std::get_if<RoiSampler>(&sampler);
    return roi != nullptr && roi->takes_max;
  }
};

}  // namespace ndops

namespace ndops::helpers {

/// Fills [group, point, channel], which has any strides and the source's dtype, of kSampledTypes.
NDOPS_API inline constinit HelperSlot<void(const Tensor& source, const PointSampling& sampling,
                                           const Tensor& target)>
    sample_points{"sample_points", InCudaPlugin{}};

}  // namespace ndops::helpers
