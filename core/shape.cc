#include "ndops/shape.h"

#include <fmt/format.h>

#include "core/limits.h"

namespace ndops {

std::string to_string(const Shape& shape) {
  return fmt::format("[{}]", fmt::join(shape, ", "));
}

int64_t element_count(const Shape& shape) {
  if (shape.size() > kLeastRankLimit) require_within(Limit::rank, shape.size(), "the rank");
  // Zeros are kept out of the product so that an empty tensor's strides cannot overflow either.
  int64_t product = 1;
  bool empty = false;
  for (const int64_t size : shape) {
    REQUIRE_TRUE(size >= 0, "the shape {} has a negative size", shape);
    empty = empty || size == 0;
    REQUIRE_TRUE(size == 0 || !__builtin_mul_overflow(product, size, &product),
                 "the element count of the shape {} overflows 64 bits", shape);
  }
  return empty ? 0 : product;
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape result = a.size() < b.size() ? b : a;
  for (int i = 0; i < shorter.size(); ++i) {
    int64_t& size = result[result.size() - shorter.size() + i];
    REQUIRE_TRUE(size == shorter[i] || size == 1 || shorter[i] == 1,
                 "the shapes {} and {} do not broadcast", a, b);
    if (size == 1) size = shorter[i];
  }
  return result;
}

int normalize_axis(int64_t axis, int rank) {
  REQUIRE_TRUE(axis >= -rank && axis < rank, "axis {} is out of range for rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace ndops
