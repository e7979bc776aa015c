#pragma once

#include <numeric>

#include "formats/onnx/node.h"

namespace ndops::onnx {

/// The axes of `x` from `first`, which may be negative, to the last: a constant if its rank is
/// known.
inline Value axes_from(const Node& node, Value x, int64_t first) {
  const std::optional<int> rank = node.known_rank(x);
  if (!rank) {
    return node.op("range",
                   {node.integer(first), first < 0 ? node.integer(0) : node.op("rank", {x})});
  }
  const int start = first == *rank ? *rank : normalize_axis(first, *rank);
  IntList axes(*rank - start);
  std::iota(axes.begin(), axes.end(), start);
  return node.integers(axes);
}

}  // namespace ndops::onnx
