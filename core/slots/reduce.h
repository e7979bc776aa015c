#pragma once

#include "core/folds.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

// Each slot works along the middle axis of a contiguous [outer, length, inner] that is not empty.
// All other tensors are contiguous too.

namespace ndops::helpers {

/// `x` is of any number type or bool. `result`, and `centre` if defined, hold outer * inner
/// elements of its folding_dtype().
NDOPS_API inline constinit HelperSlot<void(const Folding& folding, const Tensor& x,
                                           const Tensor& centre, const Tensor& result)>
    fold{"fold", InCudaPlugin{}};

/// Finds the first or last index at which folds::is_match() holds, as it does somewhere in each
/// line. `x` and `wanted` have one of kFoldingTypes; `wanted` and the int64 `indices` hold
/// outer * inner elements.
NDOPS_API inline constinit HelperSlot<void(const Tensor& x, const Tensor& wanted, bool last,
                                           const Tensor& indices)>
    find_in_lines{"find_in_lines", InCudaPlugin{}};

struct Accumulation {
  Fold fold;  ///< sum or product.
  bool exclusive;
  bool reverse;
};

/// Both have one of kFoldingTypes and one size, and may be the same tensor.
NDOPS_API inline constinit HelperSlot<void(const Accumulation& accumulation, const Tensor& x,
                                           const Tensor& result)>
    accumulate{"accumulate", InCudaPlugin{}};

}  // namespace ndops::helpers
