#pragma once

#include <string_view>

#include "core/slots/scatter.h"
#include "ndops/op.h"
#include "ops/shape/axes.h"

// The steps from which the ops that take or give indices are built. All work on the context's
// device, and take empty tensors too.

namespace ndops {

/// Every integer that int64 holds.
inline constexpr DTypeSet kIndexTypes =
    kSignedIntegers | DTypeSet{DType::uint8, DType::uint16, DType::uint32};

/// Lists the slots behind the functions of this header.
OpBuilder& uses_index_helpers(OpBuilder& builder);

/// The input as kernels take indices: contiguous, and int32 or int64.
Tensor dense_indices(const OpContext& op, std::string_view name = "indices");

/// Integers as contiguous int64 on the CPU. On a card this waits.
Tensor integers_on_host(const LaunchContext& context, const Tensor& integers);

struct Bounds {
  int64_t lowest = 0;
  int64_t highest = -1;
};
Bounds bounds_of(const LaunchContext& context, const Tensor& integers);

/// Fills the contiguous `result` with the slices of x along `axis` at the dense `indices`.
void gather_into(const LaunchContext& context, const Tensor& x, int axis, const Tensor& indices,
                 IndexCheck check, const Tensor& result, int batch_dims = 0);

/// The same into a new tensor, for a vector of indices that are known to be in range.
Tensor gathered(const LaunchContext& context, const Tensor& x, int axis, const Tensor& indices);

/// The checked row-major positions that the dense `indices` name, as an int64 vector. `layout` is
/// {outer, count, inner}, as IndexTuples describes.
Tensor locate(const LaunchContext& context, const Tensor& indices, const Shape& layout,
              const Shape& sizes);

/// Merges `updates`, a row for each of `places`, into those rows of the contiguous `target`.
void scatter_into(const LaunchContext& context, const Tensor& places, const Tensor& updates,
                  ScatterReduction reduction, const Tensor& target);

/// The row-major positions of a mask's true elements, as an int64 vector.
Tensor true_positions(const LaunchContext& context, const Tensor& mask);

/// Indices of single elements along the attribute axis of the input x, as gather_elements and
/// scatter_elements take them.
class ElementIndices {
 public:
  /// Refuses indices of another rank than x, or that are larger along another axis.
  explicit ElementIndices(const OpArguments& op);

  /// The part of a tensor of x's shape that the indices can reach.
  Tensor reach(Tensor tensor) const;
  /// The positions that they name in a contiguous copy of that part.
  Tensor places(const OpContext& op) const;
  /// Whether gather_in_rows and scatter_in_rows can take the call, with as_rows() of its tensors.
  bool stay_in_rows(const Tensor& x) const;

 private:
  int axis_;
  Shape shape_;
};

/// A contiguous matrix whose rows are the last axis of `tensor`, which is not empty.
Tensor as_rows(const LaunchContext& context, const Tensor& tensor);

/// The length of the tuples in `indices`, which must be at most `most`.
int tuple_depth(const Shape& indices, int most);

}  // namespace ndops
