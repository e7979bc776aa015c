#pragma once

#include <optional>

#include "ndops/shape.h"

namespace ndops {

/// The strides of row-major order without gaps.
Strides contiguous_strides(const Shape& shape);

/// The strides with which the same elements read as `target`, in the same row-major order, if any
/// do. Both shapes have the same, non-zero element count.
std::optional<Strides> reshaped_strides(const Shape& shape, const Strides& strides,
                                        const Shape& target);

/// `axes` with each counted from the front. Refuses anything but an ordering of all `rank` axes.
Shape normalize_permutation(const Shape& axes, int rank);

/// Refuses unless `shape` stretches to exactly `target`.
void require_broadcasts_to(const Shape& shape, const Shape& target);

}  // namespace ndops
