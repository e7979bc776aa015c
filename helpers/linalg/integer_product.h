#pragma once

#include <cstdint>

#include "blas/openblas.h"

namespace ndops::cpu {

/// c = a b, or c += a b with `accumulate`, wrapping around, for int32_t and int64_t. The rows of b
/// and c are contiguous.
template <class T>
void multiply_integers(blas::Matrix<const T> a, blas::Matrix<const T> b, blas::Matrix<T> c,
                       bool accumulate);

}  // namespace ndops::cpu
