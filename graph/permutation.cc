#include "graph/permutation.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/strides.h"

namespace ndops::graph {

Shape identity(int rank) {
  Shape axes = Shape::filled(rank, 0);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Shape inverse(const Shape& axes) {
  Shape result = axes;
  for (int axis = 0; axis < axes.size(); ++axis) result[axes[axis]] = axis;
  return result;
}

Shape reordered(const Shape& values, const Shape& axes) {
  Shape result;
  for (const int64_t axis : axes) result.push_back(values[axis]);
  return result;
}

Shape permutation_of(const Node& permute, int rank) {
  Shape axes(permute.attribute<IntList>("axes"));
  if (axes.empty()) {
    for (int axis = rank - 1; axis >= 0; --axis) axes.push_back(axis);
  }
  return normalize_permutation(axes, rank);
}

bool keeps_order(const Shape& shape, const Shape& axes) {
  int64_t last = -1;
  return std::ranges::all_of(
      axes, [&](int64_t axis) { return shape[axis] == 1 || std::exchange(last, axis) < axis; });
}

Shape to_channels_last(int rank) {
  Shape axes{0};
  for (int axis = 2; axis < rank; ++axis) axes.push_back(axis);
  axes.push_back(1);
  return axes;
}

Shape to_channels_first(int rank) {
  Shape axes{0, rank - 1};
  for (int axis = 1; axis < rank - 1; ++axis) axes.push_back(axis);
  return axes;
}

}  // namespace ndops::graph
