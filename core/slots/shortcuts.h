#pragma once

#include "core/folds.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

// Slots that do a common case in one pass. A device need not fill them: an op asks, and else takes
// its general way, which gives the same result. All tensors are contiguous and not empty.

namespace ndops::helpers {

/// The values that sort_rows gives for float32 [rows, length], whose rows are at most
/// kLongestValueSort long.
NDOPS_API inline constinit HelperSlot<void(const Tensor& x, bool descending, const Tensor& sorted)>
    sort_values{"sort_values"};
inline constexpr int64_t kLongestValueSort = 1 << 20;

/// What fold, with max or min, and then find_in_lines give for float32 lines of under 2^31.
NDOPS_API inline constinit HelperSlot<void(Fold fold, const Tensor& x, bool last,
                                           const Tensor& indices)>
    find_extremes{"find_extremes"};

/// result[r, i] = x[r, indices[r, i]] for matrices of 4-byte elements, and int32 or int64 indices,
/// which it checks.
NDOPS_API inline constinit HelperSlot<void(const Tensor& x, const Tensor& indices,
                                           const Tensor& result)>
    gather_in_rows{"gather_in_rows"};

/// Likewise, copies x to `result`, which is not x, and sets result[r, indices[r, i]] to
/// updates[r, i], in the order of i.
NDOPS_API inline constinit HelperSlot<void(const Tensor& x, const Tensor& indices,
                                           const Tensor& updates, const Tensor& result)>
    scatter_in_rows{"scatter_in_rows"};

}  // namespace ndops::helpers
