#pragma once

#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops::helpers {

/// Sorts each row of [rows, length] stably by sort_key(), and gives the first k elements and their
/// int64 indices, each [rows, k]. All are contiguous and not empty; `x` has one of kFoldingTypes.
NDOPS_API inline constinit HelperSlot<void(const Tensor& x, bool descending, const Tensor& values,
                                           const Tensor& indices)>
    sort_rows{"sort_rows", InCudaPlugin{}};

}  // namespace ndops::helpers
