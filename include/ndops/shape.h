#pragma once

#include <cstdint>
#include <string>

#include "ndops/error.h"
#include "ndops/small_vector.h"

namespace ndops {

/// A tensor's size along each axis, outermost first.
using Shape = SmallVector<int64_t, 6>;
/// The distance between neighbours along each axis, in elements. May be zero or negative.
using Strides = Shape;

inline constexpr int kMaxRank = 32;
/// In a shape function's result, a size that depends on the data.
inline constexpr int64_t kUnknownSize = -1;

/// "[2, 3]".
NDOPS_API std::string to_string(const Shape& shape);

/// The product of the sizes. Refuses negative sizes, overflow and more than kMaxRank axes.
NDOPS_API int64_t element_count(const Shape& shape);

/// The shape to which both stretch under NumPy's broadcasting rule.
NDOPS_API Shape broadcast_shapes(const Shape& a, const Shape& b);

/// `axis` as an index from 0 to rank - 1, where a negative one counts from the end.
NDOPS_API int normalize_axis(int64_t axis, int rank);

inline int64_t checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  REQUIRE_TRUE(!__builtin_add_overflow(a, b, &sum), "the size {} + {} overflows 64 bits", a, b);
  return sum;
}

inline int64_t checked_multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  REQUIRE_TRUE(!__builtin_mul_overflow(a, b, &product), "the size {} * {} overflows 64 bits", a, b);
  return product;
}

}  // namespace ndops

template <>
struct fmt::formatter<ndops::Shape> : ndops::detail::ToStringFormatter<ndops::Shape> {};
