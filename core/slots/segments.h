#pragma once

#include "core/folds.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops::helpers {

/// What a segment's total is divided by.
enum class SegmentDivisor : uint8_t { one, count, root_of_count };

struct SegmentFolding {
  Fold fold;  ///< sum, product, max or min.
  SegmentDivisor divisor = SegmentDivisor::one;

  /// For a count above 0.
  template <class T>
  NDOPS_HOST_DEVICE T finish(folds::Running<T> total, int64_t count) const {
    const auto size = static_cast<folds::Running<T>>(count);
    if constexpr (std::is_floating_point_v<T>) {
      if (divisor == SegmentDivisor::root_of_count) total /= std::sqrt(size);
    }
    return static_cast<T>(divisor == SegmentDivisor::count ? total / size : total);
  }
};

/// Folds each row of `x`, [rows, width], into the row of `result` that the int64 `ids` name, in
/// order. Ids out of range are dropped, and rows of `result` that none names are left as they are.
/// All are contiguous and not empty; `x` and `result` have one of kFoldingTypes.
NDOPS_API inline constinit HelperSlot<void(const SegmentFolding& folding, const Tensor& x,
                                           const Tensor& ids, const Tensor& result)>
    fold_segments{"fold_segments", InCudaPlugin{}};

}  // namespace ndops::helpers
