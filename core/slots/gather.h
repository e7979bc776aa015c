#pragma once

#include <cstdint>

#include "core/host_device.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

/// The place of `index` along an axis of `size`, where a negative one counts from the end.
NDOPS_HOST_DEVICE inline int64_t wrap_index(int64_t index, int64_t size) {
  return index < 0 ? index + size : index;
}

NDOPS_HOST_DEVICE inline bool is_inside(int64_t place, int64_t size) {
  return static_cast<uint64_t>(place) < static_cast<uint64_t>(size);
}

/// Every device words this alike.
[[noreturn]] inline void refuse_index(int64_t index, int64_t size) {
  fail(ErrorCode::invalid_argument, "index {} is outside an axis of size {}", index, size);
}

/// A gather reads x as [batches, outer, size, inner] and its indices as [batches, count], and
/// writes [batches, outer, count, inner].
struct GatherSizes {
  int64_t batches = 1;
  int64_t outer = 1;
  int64_t size = 0;
  int64_t count = 0;
  int64_t inner = 1;
};

/// Indices that an op has made itself need no check, for which a card's host would have to wait.
enum class IndexCheck : uint8_t { needed, done };

namespace helpers {

/// All are contiguous, the indices are int32 or int64, and the result is not empty.
NDOPS_API inline constinit HelperSlot<void(const Tensor& x, const Tensor& indices,
                                           const GatherSizes& sizes, IndexCheck check,
                                           const Tensor& result)>
    gather{"gather", InCudaPlugin{}};

}  // namespace helpers
}  // namespace ndops
