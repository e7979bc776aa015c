#pragma once

#include "core/random/samplers.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops::helpers {

/// `result` is contiguous and of one of kDrawnTypes. `parameters` is contiguous float64 and repeats
/// along it, or is undefined if the distribution takes none.
NDOPS_API inline constinit HelperSlot<void(const Draw& draw, const Tensor& parameters,
                                           const Tensor& result)>
    draw{"draw", InCudaPlugin{}};

}  // namespace ndops::helpers
