#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "core/host_device.h"
#include "ndops/function_ref.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

/// The rows of a contiguous matrix of int64, uint64 or float64, in dictionary order. The two zeros
/// are equal, and so are all NaNs, which come last.
class RowOrder {
 public:
  explicit RowOrder(const Tensor& rows)
      : words_(reinterpret_cast<const int64_t*>(rows.bytes())),
        width_(rows.dim(1)),
        dtype_(rows.dtype()) {}

  /// An integer that sorts as the element does.
  NDOPS_HOST_DEVICE int64_t key(int64_t row, int64_t column) const {
    const int64_t word = words_[row * width_ + column];
    if (dtype_ == DType::int64) return word;
    if (dtype_ == DType::uint64) return word ^ ~kLast;
    const int64_t magnitude = word & kLast;
    if (magnitude > kInfinity) return kLast;
    return word < 0 ? -magnitude : magnitude;
  }

  /// Whether row a comes before row b.
  NDOPS_HOST_DEVICE bool operator()(int64_t a, int64_t b) const {
    for (int64_t column = 0; column < width_; ++column) {
      if (key(a, column) != key(b, column)) return key(a, column) < key(b, column);
    }
    return false;
  }

  NDOPS_HOST_DEVICE bool has_nan(int64_t row) const {
    for (int64_t column = 0; column < width_ && dtype_ == DType::float64; ++column) {
      if (key(row, column) == kLast) return true;
    }
    return false;
  }

 private:
  static constexpr int64_t kLast = std::numeric_limits<int64_t>::max();
  static constexpr int64_t kInfinity =
      std::bit_cast<int64_t>(std::numeric_limits<double>::infinity());

  const int64_t* words_;
  int64_t width_;
  DType dtype_;
};

namespace helpers {

/// Lists the indices of the true elements of the contiguous, non-empty `mask` in row-major order.
/// `allocate` is told their number, and gives an int64 [count, rank].
NDOPS_API inline constinit HelperSlot<void(const Tensor& mask,
                                           FunctionRef<Tensor(int64_t count)> allocate)>
    nonzero{"nonzero", InCudaPlugin{}};

/// `rows` suits RowOrder or holds strings, and has at least one row. Fills two int64 vectors: the
/// rows' numbers, stably sorted, and for each row the number of the first that equals it.
NDOPS_API inline constinit HelperSlot<void(const Tensor& rows, bool equal_nan, const Tensor& order,
                                           const Tensor& firsts)>
    match_rows{"match_rows", InCudaPlugin{}};

}  // namespace helpers
}  // namespace ndops
