#pragma once

#include "core/slots/elementwise.h"
#include "ndops/tensor.h"

namespace ndops::cuda {

inline constexpr DTypeSet kWideFloats{DType::float32, DType::float64};

/// The dtype in which floats of `dtype` are summed.
inline DType widened(DType dtype) {
  return dtype == DType::float16 || dtype == DType::bfloat16 ? DType::float32 : dtype;
}

/// `tensor` if it is contiguous and of `dtype`, and else a copy that is.
inline Tensor dense_as(const LaunchContext& context, const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor.contiguous(context);
  Tensor copy = Tensor::empty(dtype, tensor.shape(), context.device);
  helpers::convert(context, tensor, copy);
  return copy;
}

/// Lets compute(sums) fill the contiguous `result`, through a widened copy if it needs one.
template <class Compute>
void compute_widened(const LaunchContext& context, const Tensor& result, const Compute& compute) {
  if (widened(result.dtype()) == result.dtype()) return compute(result);
  const Tensor sums = Tensor::empty(widened(result.dtype()), result.shape(), context.device);
  compute(sums);
  helpers::convert(context, sums, result);
}

}  // namespace ndops::cuda
