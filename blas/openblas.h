#pragma once

#include <cstdint>
#include <string_view>

namespace ndops::blas {

/// A view of a matrix; the strides are in elements.
template <class T>
struct Matrix {
  T* data;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;

  Matrix transposed() const { return {data, columns, rows, column_stride, row_stride}; }

  /// Whether each row is contiguous, and rows follow each other within BLAS's 32-bit reach.
  bool is_row_major() const {
    return (columns == 1 || column_stride == 1) &&
           (rows == 1 || (row_stride >= columns && row_stride <= INT32_MAX));
  }
};

/// The right to call OpenBLAS on this thread, which any number of threads may hold at once. Its
/// calls run on the calling thread alone. It holds the working memory that they will ask for, so
/// that only the constructor can run out.
class OpenBlas {
 public:
  OpenBlas();
  OpenBlas(const OpenBlas&) = delete;
  OpenBlas& operator=(const OpenBlas&) = delete;
  ~OpenBlas();

  /// c = a b, or c += a b with `accumulate`, for float and double. All sizes are from 1 to
  /// INT32_MAX, c is row-major, and so are a and b or their transposes.
  template <class T>
  void multiply(Matrix<const T> a, Matrix<const T> b, Matrix<T> c, bool accumulate) const;

  /// OpenBLAS's name for the kernels in use, such as "Haswell".
  static std::string_view kernel_name();

 private:
  void* outer_buffer_;
};

}  // namespace ndops::blas
