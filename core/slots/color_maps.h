#pragma once

#include "core/color_maps.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

inline constexpr DTypeSet kMappedColorTypes{DType::float32, DType::float64};

}  // namespace ndops

namespace ndops::helpers {

/// Both are contiguous [..., 3], in one of kMappedColorTypes.
NDOPS_API inline constinit HelperSlot<void(const Tensor& colors, const ColorMap& map,
                                           const Tensor& result)>
    map_colors{"map_colors", InCudaPlugin{}};

}  // namespace ndops::helpers
