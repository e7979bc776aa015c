#include "blas/openblas.h"

#include <cblas.h>

#include <algorithm>
#include <type_traits>

#include "ndops/error.h"

namespace ndops::blas {
namespace {

/// How BLAS is told of a matrix.
struct Operand {
  CBLAS_TRANSPOSE transpose;
  blasint leading_dimension;
};

/// OpenBLAS prints a complaint about arguments that it dislikes, so none may reach it.
template <class T>
Operand describe(Matrix<T> matrix) {
  const bool transpose = !matrix.is_row_major();
  if (transpose) matrix = matrix.transposed();
  if (!matrix.is_row_major() || std::min(matrix.rows, matrix.columns) < 1 ||
      std::max(matrix.rows, matrix.columns) > INT32_MAX) {
    fail(ErrorCode::internal, "BLAS cannot take a {} by {} matrix with strides {} and {}",
         matrix.rows, matrix.columns, matrix.row_stride, matrix.column_stride);
  }
  return {transpose ? CblasTrans : CblasNoTrans,
          static_cast<blasint>(matrix.rows == 1 ? matrix.columns : matrix.row_stride)};
}

template <class T, class Single, class Double>
constexpr auto for_type(Single single, Double twice) {
  if constexpr (std::is_same_v<T, float>) {
    return single;
  } else {
    return twice;
  }
}

/// y += a x for columns x and y. Unlike gemm, this reads the matrix without packing it first.
template <class T>
void add_matrix_times_column(Matrix<const T> a, Matrix<const T> x, Matrix<T> y) {
  const auto increment = [](auto column) { return column.rows == 1 ? 1 : column.row_stride; };
  const Operand operand = describe(a);
  const Matrix<const T> stored = operand.transpose == CblasTrans ? a.transposed() : a;
  for_type<T>(cblas_sgemv, cblas_dgemv)(CblasRowMajor, operand.transpose, stored.rows,
                                        stored.columns, 1, a.data, operand.leading_dimension,
                                        x.data, increment(x), 1, y.data, increment(y));
}

}  // namespace

template <class T>
void OpenBlas::multiply(Matrix<const T> a, Matrix<const T> b, Matrix<T> c, bool accumulate) const {
  const Operand left = describe(a);
  const Operand right = describe(b);
  const Operand result = describe(c);
  if (c.rows > 1 && c.columns > 1) {
    for_type<T>(cblas_sgemm, cblas_dgemm)(CblasRowMajor, left.transpose, right.transpose, c.rows,
                                          c.columns, a.columns, 1, a.data, left.leading_dimension,
                                          b.data, right.leading_dimension, accumulate ? 1 : 0,
                                          c.data, result.leading_dimension);
    return;
  }
  // Some versions of gemv multiply by a beta of 0, which would keep a NaN in unset memory.
  const Matrix<T> column = c.columns == 1 ? c : c.transposed();
  for (int64_t i = 0; i < column.rows && !accumulate; ++i) column.data[i * column.row_stride] = 0;
  if (c.columns == 1) return add_matrix_times_column(a, b, column);
  add_matrix_times_column(b.transposed(), a.transposed(), column);
}

template void OpenBlas::multiply(Matrix<const float>, Matrix<const float>, Matrix<float>,
                                 bool) const;
template void OpenBlas::multiply(Matrix<const double>, Matrix<const double>, Matrix<double>,
                                 bool) const;

std::string_view OpenBlas::kernel_name() {
  return openblas_get_corename();
}

}  // namespace ndops::blas
