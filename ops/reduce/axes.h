#pragma once

#include <bitset>

#include "core/folds.h"
#include "ndops/op.h"

// Choosing the axes that an op reduces or works along.

namespace ndops {

using AxisSet = std::bitset<kMaxRank>;

/// The attribute "axes" for a tensor of `rank`. An empty list means all axes if `all_if_none`.
AxisSet chosen_axes(const OpArguments& op, int rank, bool all_if_none = true);

/// `shape` with `axes` left out, or of size 1 if `keep_dims`.
Shape reduced_shape(const Shape& shape, AxisSet axes, bool keep_dims = true);

/// The number of elements that meet in each result.
int64_t reduced_count(const Shape& shape, AxisSet axes);

/// [outer, length, inner], where the axes from `first` to `last` make up the length.
Shape lines_along(const Shape& shape, int first, int last);
inline Shape lines_along(const Shape& shape, int axis) {
  return lines_along(shape, axis, axis);
}

inline constexpr std::string_view kIndexDTypeDoc = "Of the indices: int32 or int64.";

/// The attribute "dtype", which is refused unless it can index `length` elements.
DType index_dtype(const OpArguments& op, int64_t length);

/// Refuses, by its name, an input that is given and does not broadcast to `shape`.
void require_input_broadcasts(const OpArguments& op, std::string_view name, const Shape& shape);

/// A view with `axes` moved behind the others.
Tensor with_axes_last(const Tensor& tensor, AxisSet axes);

}  // namespace ndops
