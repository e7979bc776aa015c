#pragma once

#include <cstdint>

#include "blas/openblas.h"

namespace ndops::blas {

/// A matrix as LAPACK takes it: column after column, without gaps.
template <class T>
struct Columns {
  T* data;
  int rows;
  int columns;

  T& operator()(int64_t row, int64_t column) const { return data[row + column * rows]; }
  int64_t size() const { return int64_t{rows} * columns; }
  Matrix<const T> view() const { return {data, rows, columns, 1, rows}; }
};

/// Refuses a matrix for which LAPACK's 32-bit sums of working memory could overflow.
void require_lapack_size(int64_t rows, int64_t columns);

/// LAPACK for float and double, on the calling thread. Every matrix has passed
/// require_lapack_size() and is not empty.
template <class T>
class Lapack : public OpenBlas {
 public:
  /// Replaces the lower triangle by its Cholesky factor; false unless it is positive definite.
  bool cholesky(Columns<T> a) const;
  /// Factors a square matrix in place; false if it is singular. Row i was swapped with row
  /// pivots[i], which counts from 1.
  bool lu(Columns<T> a, int* pivots) const;
  /// Replaces b by the solution, given what lu() left.
  void solve_lu(Columns<T> factors, const int* pivots, Columns<T> b) const;
  void solve_triangular(Columns<T> a, bool lower, Columns<T> b) const;
  /// Leaves R in the upper triangle, and reflectors below it and in min(rows, columns) `scales`.
  void qr(Columns<T> a, T* scales) const;
  /// Multiplies out the `count` reflectors in the first columns of q, into all of q.
  void expand_reflectors(Columns<T> q, int count, const T* scales) const;
  /// Destroys `a`, which must be finite. The sizes of u and vt choose between full and reduced
  /// factors, and null data asks for none. False if the iteration does not converge.
  bool svd(Columns<T> a, T* values, Columns<T> u, Columns<T> vt) const;
};

}  // namespace ndops::blas
