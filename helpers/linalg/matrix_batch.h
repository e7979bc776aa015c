#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "blas/lapack.h"
#include "core/allocator.h"
#include "core/slots/factorization.h"
#include "helpers/elementwise/copy.h"

// What carries the matrices of a batch to LAPACK and back.

namespace ndops::cpu {

inline constexpr DTypeSet kLapackTypes{DType::float32, DType::float64};

template <class T>
inline constexpr T kNotANumber = std::numeric_limits<T>::quiet_NaN();

/// Room for one matrix in LAPACK's order.
template <class T>
class WorkMatrix : public blas::Columns<T> {
 public:
  WorkMatrix(int64_t height, int64_t width)
      : blas::Columns<T>{nullptr, static_cast<int>(height), static_cast<int>(width)} {
    blas::require_lapack_size(height, width);
    room_ = Scratch<T>(std::max<int64_t>(height * width, 1));
    this->data = room_.data();
  }
  /// With the sizes of the batch's matrices.
  explicit WorkMatrix(const Tensor& batch) : WorkMatrix(batch.dim(-2), batch.dim(-1)) {}

  /// Copies a part of the batch's matrix number `index`, and says whether that is finite.
  bool load(const Tensor& batch, int64_t index,
            helpers::MatrixPart part = helpers::MatrixPart::whole) const {
    if (this->size() == 0) return true;
    const int rank = batch.rank();
    const Strides& strides = batch.strides();
    const T* first = batch.data<T>();
    for (int axis = rank - 3; index > 0; index /= batch.shape()[axis--]) {
      first += index % batch.shape()[axis] * strides[axis];
    }
    copy_plane(kDTypeOf<T>, {first, strides[rank - 1], strides[rank - 2]},
               {this->data, this->rows, 1}, this->columns, this->rows);
    keep(part);
    int faults = 0;
    for (int64_t i = 0; i < this->size(); ++i) faults |= std::isfinite(this->data[i]) ? 0 : 1;
    return faults == 0;
  }

  /// Copies as many of its first rows as fit to matrix number `index` of a contiguous batch.
  void store(const Tensor& batch, int64_t index) const {
    const int64_t height = batch.dim(-2);
    if (batch.size() == 0) return;
    copy_plane(kDTypeOf<T>, {this->data, 1, this->rows},
               {batch.mutable_data<T>() + index * height * this->columns, this->columns, 1}, height,
               this->columns);
  }

  /// Sets all else to zero.
  void keep(helpers::MatrixPart part) const {
    if (part == helpers::MatrixPart::whole) return;
    for (int column = 0; column < this->columns; ++column) {
      T* const top = &(*this)(0, column);
      if (part == helpers::MatrixPart::lower) {
        std::fill_n(top, std::min(column, this->rows), T{0});
      } else {
        std::fill(top + std::min(column + 1, this->rows), top + this->rows, T{0});
      }
    }
  }

  void fill(T value) const { std::fill_n(this->data, this->size(), value); }

  void set_identity() const {
    fill(0);
    for (int i = 0; i < std::min(this->rows, this->columns); ++i) (*this)(i, i) = 1;
  }

 private:
  Scratch<T> room_;
};

/// Calls body<T>(lapack, begin, end) in parallel, for ranges of the matrices in `batch`.
template <class Body>
void for_matrices(const LaunchContext& context, const Tensor& batch, const Body& body) {
  constexpr double kGrain = 1 << 18;  // Multiply-adds that are worth another thread.
  constexpr double kCallCost = 1 << 12;
  const double rows = batch.dim(-2);
  const double columns = batch.dim(-1);
  const double cost = kCallCost + rows * columns * std::min(rows, columns);
  const int64_t count = element_count(Shape(std::span(batch.shape()).first(batch.rank() - 2)));
  context.parallel_for(count, std::ceil(kGrain / cost), [&](int64_t begin, int64_t end) {
    dispatch<kLapackTypes>(batch.dtype(), [&]<class T>() {
      const blas::Lapack<T> lapack;
      body(lapack, begin, end);
    });
  });
}

}  // namespace ndops::cpu
