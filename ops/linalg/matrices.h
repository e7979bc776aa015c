#pragma once

#include <numeric>
#include <string_view>
#include <utility>

#include "ndops/op.h"

namespace ndops {

/// The sizes of an input that is [batch..., rows, columns].
struct Matrices {
  Matrices(const OpArguments& op, std::string_view name) : batch(op.input(name).shape) {
    REQUIRE_TRUE(batch.size() >= 2, "{} must be [batch..., rows, columns], got shape {}", name,
                 batch);
    rows = batch[batch.size() - 2];
    columns = batch.back();
    batch.resize(batch.size() - 2);
  }

  static Matrices square(const OpArguments& op, std::string_view name) {
    Matrices matrices(op, name);
    REQUIRE_TRUE(matrices.rows == matrices.columns, "{} must hold square matrices, got shape {}",
                 name, op.input(name).shape);
    return matrices;
  }

  int64_t shorter_side() const { return std::min(rows, columns); }

  /// The batch axes, and then `sizes`.
  Shape shape_with(const Shape& sizes) const {
    Shape shape = batch;
    for (const int64_t size : sizes) shape.push_back(size);
    return shape;
  }

  Shape batch;
  int64_t rows;
  int64_t columns;
};

/// A view with the last two axes swapped.
inline Tensor transposed_matrices(const Tensor& matrices) {
  Shape axes = Shape::filled(matrices.rank(), 0);
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes[axes.size() - 2], axes.back());
  return matrices.permute(axes);
}

/// [batch..., n] from [batch..., n, n]: a view where the strides allow.
inline Tensor diagonals_of(const LaunchContext& context, const Tensor& matrices) {
  const int64_t side = matrices.dim(-1);
  Shape flat = matrices.shape();
  flat.resize(flat.size() - 1);
  flat.back() = side * side;
  return matrices.reshape(flat, context).slice(-1, 0, side, side + 1);
}

/// Declares the input "a" of an op that LAPACK serves, and outputs of its dtype.
inline void declare_lapack_types(OpBuilder& types,
                                 std::initializer_list<std::string_view> same_as_a) {
  types.family("linalg").allow("a", kFloats);
  for (const std::string_view port : same_as_a) types.same(port, "a");
}

}  // namespace ndops
