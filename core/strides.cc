#include "core/strides.h"

#include <algorithm>

namespace ndops {

Strides contiguous_strides(const Shape& shape) {
  Strides strides = shape;
  int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

// From the innermost axis out, each target axis is cut from a stretch of evenly spaced elements.
// Shape [4, 2, 3] with strides [10, 3, 1] has stretches of 6 and of 4, so it reads as [2, 2, 6]
// but not as [8, 3], whose 8 would span both.
std::optional<Strides> reshaped_strides(const Shape& shape, const Strides& strides,
                                        const Shape& target) {
  Strides result = target;
  int source_axis = shape.size() - 1;
  int64_t left = 1;  // What remains of the stretch, in steps of `step`.
  int64_t step = 1;
  for (int axis = target.size() - 1; axis >= 0; --axis) {
    for (; left % target[axis] != 0; --source_axis) {
      if (shape[source_axis] == 1) continue;
      if (left == 1) step = strides[source_axis];
      if (strides[source_axis] != left * step) return std::nullopt;
      left *= shape[source_axis];
    }
    result[axis] = step;
    step *= target[axis];
    left /= target[axis];
  }
  return result;
}

Shape normalize_permutation(const Shape& axes, int rank) {
  REQUIRE_TRUE(axes.size() == rank, "axes must order all {} axes, got {}", rank, axes);
  Shape result;
  for (const int64_t given : axes) {
    const int axis = normalize_axis(given, rank);
    REQUIRE_TRUE(std::count(result.begin(), result.end(), axis) == 0, "axes {} name axis {} twice",
                 axes, axis);
    result.push_back(axis);
  }
  return result;
}

void require_broadcasts_to(const Shape& shape, const Shape& target) {
  REQUIRE_TRUE(broadcast_shapes(shape, target) == target, "the shape {} does not broadcast to {}",
               shape, target);
}

}  // namespace ndops
