#pragma once

#include <string_view>

#include "core/slots/elementwise.h"
#include "core/slots/gather.h"
#include "ndops/op.h"
#include "ops/shape/axes.h"

// What the ops that take indices share.

namespace ndops {

/// Every integer that int64 holds.
inline constexpr DTypeSet kIndexTypes =
    kSignedIntegers | DTypeSet{DType::uint8, DType::uint16, DType::uint32};

/// `tensor` if it is contiguous and of `dtype`, and else a copy that is.
inline Tensor dense_as(const LaunchContext& context, const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor.contiguous(context);
  Tensor copy = Tensor::empty(dtype, tensor.shape(), context.device);
  if (copy.size() > 0) helpers::convert(context, tensor, copy);
  return copy;
}

/// The input as kernels take indices: contiguous, and int32 or int64.
inline Tensor dense_indices(const OpContext& op, std::string_view name = "indices") {
  const Tensor& indices = op.input(name);
  return dense_as(op.launch(), indices,
                  indices.dtype() == DType::int32 ? DType::int32 : DType::int64);
}

/// Fills the contiguous `result` with the slices of x along `axis` at the dense `indices`.
inline void gather_into(const LaunchContext& context, const Tensor& x, int axis,
                        const Tensor& indices, IndexCheck check, const Tensor& result,
                        int batch_dims = 0) {
  if (result.size() == 0) return;
  const int64_t batches = count_between(x.shape(), 0, batch_dims);
  const GatherSizes sizes{.batches = batches,
                          .outer = count_between(x.shape(), batch_dims, axis),
                          .size = x.dim(axis),
                          .count = indices.size() / batches,
                          .inner = count_between(x.shape(), axis + 1, x.rank())};
  helpers::gather(context, x.contiguous(context), indices, sizes, check, result);
}

}  // namespace ndops
