#pragma once

#include "core/slots/elementwise.h"
#include "ndops/op.h"

namespace ndops {

/// `x` itself if it has this dtype or is undefined, and else a contiguous copy that has.
inline Tensor as_dtype(const LaunchContext& context, const Tensor& x, DType dtype) {
  if (!x.defined() || x.dtype() == dtype) return x;
  Tensor result = Tensor::empty(dtype, x.shape(), context.device);
  if (result.size() > 0) helpers::convert(context, x, result);
  return result;
}

/// An input as a contiguous tensor of this dtype; undefined if it is left out.
inline Tensor dense_input_as(const OpContext& op, std::string_view name, DType dtype) {
  const Tensor x = as_dtype(op.launch(), op.input(name), dtype);
  return x.defined() ? x.contiguous(op.launch()) : x;
}

}  // namespace ndops
