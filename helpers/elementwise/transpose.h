#pragma once

#include <cstdint>

#include "blas/output.h"

namespace ndops::cpu {

/// to[column][row] = from[row][column], in squares that fill the vector registers.
template <class T>
void transpose(blas::Rows<const T> from, int64_t rows, int64_t columns, blas::Rows<T> to);

/// The same for a result too large for any cache. Where the rows of `to` start on cache lines, it
/// is written past the caches, so that no line is first read from memory.
template <class T>
void stream_transpose(blas::Rows<const T> from, int64_t rows, int64_t columns, blas::Rows<T> to);

/// Fills each row of `to` with the first element of that row of `from`.
void spread_over_rows(blas::Rows<const float> from, int64_t rows, int64_t columns,
                      blas::Rows<float> to);

}  // namespace ndops::cpu
