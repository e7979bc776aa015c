#pragma once

#include "graph/ir.h"

// Orders of axes, as Tensor::permute() takes them.

namespace ndops::graph {

Shape identity(int rank);
Shape inverse(const Shape& axes);
/// `values` in the order of `axes`. Of two permutations, this is the first and then the second.
Shape reordered(const Shape& values, const Shape& axes);

/// A permute node's axes, each from 0.
Shape permutation_of(const Node& permute, int rank);
/// Whether permuting `shape` so leaves the elements in their order: it moves only axes of size 1.
bool keeps_order(const Shape& shape, const Shape& axes);
/// The permutations between [batch, channels, spatial...] and [batch, spatial..., channels].
Shape to_channels_last(int rank);
Shape to_channels_first(int rank);

}  // namespace ndops::graph
