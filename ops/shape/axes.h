#pragma once

#include <span>
#include <vector>

#include "ndops/attribute.h"
#include "ndops/shape.h"

namespace ndops {

/// The sizes of the axes from `begin` up to `end`.
inline Shape sizes_between(const Shape& shape, int begin, int end) {
  return Shape(std::span<const int64_t>(shape.begin() + begin, shape.begin() + end));
}

inline int64_t count_between(const Shape& shape, int begin, int end) {
  return element_count(sizes_between(shape, begin, end));
}

/// The axes of `front`, then those of `back`.
inline Shape joined(Shape front, const Shape& back) {
  for (const int64_t size : back) front.push_back(size);
  return front;
}

/// For each of `rank` axes, whether `axes` names it. Refuses one that is named twice.
inline std::vector<bool> mark_axes(const IntList& axes, int rank) {
  std::vector<bool> marked(rank);
  for (const int64_t given : axes) {
    const int axis = normalize_axis(given, rank);
    REQUIRE_TRUE(!marked[axis], "axes name axis {} twice", axis);
    marked[axis] = true;
  }
  return marked;
}

}  // namespace ndops
