#include "ndops/padding.h"

#include <algorithm>

#include "ndops/window.h"

namespace ndops {

Padding::Padding(std::vector<PaddingDimension> dimensions) : dimensions_(std::move(dimensions)) {
  REQUIRE_TRUE(std::ssize(dimensions_) <= kMaxRank,
               "a padding of {} dimensions is above the rank limit of {}", dimensions_.size(),
               kMaxRank);
  for (const PaddingDimension& dimension : dimensions_) {
    REQUIRE_TRUE(dimension.interior >= 0, "interior padding must not be negative, got {}",
                 dimension.interior);
  }
}

Padding Padding::symmetric(const Shape& amounts) {
  std::vector<PaddingDimension> dimensions;
  for (const int64_t amount : amounts) dimensions.push_back({amount, amount, 0});
  return Padding(std::move(dimensions));
}

bool Padding::is_symmetric() const {
  return std::all_of(dimensions_.begin(), dimensions_.end(),
                     [](const PaddingDimension& d) { return d.low == d.high; });
}

bool Padding::has_interior() const {
  return std::any_of(dimensions_.begin(), dimensions_.end(),
                     [](const PaddingDimension& d) { return d.interior != 0; });
}

Shape Padding::output_shape(const Shape& input) const {
  REQUIRE_TRUE(input.size() == rank(),
               "the padding has {} dimensions, but its input {} has rank {}", rank(), input,
               input.size());
  Shape output = input;
  for (int axis = 0; axis < rank(); ++axis) {
    const auto [low, high, interior] = dimensions_[axis];
    const int64_t spread = dilated_bound(input[axis], checked_add(interior, 1));
    checked_add(spread, high);  // The high end must be within reach of the first element.
    output[axis] = checked_add(checked_add(spread, low), high);
    REQUIRE_TRUE(output[axis] >= 0, "the padding {} crops more than axis {} of {} holds", *this,
                 axis, input);
  }
  return output;
}

}  // namespace ndops
