#pragma once

#include <cstdint>
#include <optional>

#include "blas/output.h"
#include "core/allocator.h"
#include "ndops/tensor.h"

// Brings tensors of any dtype and strides into the one form that the algorithms take: rows of
// channels, a row a pixel.

namespace ndops::cpu {

/// A contiguous copy of `tensor` as `dtype`.
Tensor copy_as(const LaunchContext& context, const Tensor& tensor, DType dtype);

/// Whether `tensor`, [batch, spatial..., channels], has that form already, as a channel slice of a
/// contiguous tensor has.
template <class T>
bool is_rows(const Tensor& tensor);

/// [batch, spatial..., channels] as rows: the tensor's own memory if it has that form, or else
/// scratch. An undefined tensor gives null.
template <class T>
class Staged {
 public:
  /// The rows hold `copies` of each channel side by side. `tensor` must outlive this.
  explicit Staged(const Tensor& tensor, int64_t copies = 1);

  /// Fills the rows from the tensor.
  blas::Rows<const T> read(const LaunchContext& context) const;
  blas::Rows<T> rows() const { return rows_; }
  /// Fills the tensor from the rows.
  void write_back(const LaunchContext& context) const;

 private:
  bool is_planes() const;
  void move_planes(const LaunchContext& context, bool to_rows) const;

  const Tensor& tensor_;
  int64_t copies_;
  Scratch<T> scratch_;
  blas::Rows<T> rows_;
};

}  // namespace ndops::cpu
