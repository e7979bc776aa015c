#pragma once

#include <cstdint>

#include "ndops/dtype.h"

namespace ndops::cpu {

/// Rows and columns of elements; the strides are in elements.
template <class Pointer>
struct Plane {
  Pointer data;
  int64_t row_stride;
  int64_t column_stride;
};

/// Copies `rows` by `columns` elements on the calling thread.
void copy_plane(DType dtype, Plane<const void*> source, Plane<void*> target, int64_t rows,
                int64_t columns);

}  // namespace ndops::cpu
