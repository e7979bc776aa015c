#pragma once

#include "ndops/tensor.h"

namespace ndops {

/// A view of `vector` that broadcasts along `axis`, from 0, of a tensor of that rank.
inline Tensor along_axis(const Tensor& vector, int axis, int rank) {
  Shape shape = Shape::filled(rank - axis, 1);
  shape[0] = vector.size();
  return vector.reshape(shape);
}

}  // namespace ndops
