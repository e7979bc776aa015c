#pragma once

#include <cstdint>

#include "blas/output.h"

namespace ndops::cpu {

/// to[column][row] = from[row][column], in squares that fill the vector registers.
template <class T>
void transpose(blas::Rows<const T> from, int64_t rows, int64_t columns, blas::Rows<T> to);

}  // namespace ndops::cpu
