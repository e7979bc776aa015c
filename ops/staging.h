#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "core/slots/elementwise.h"
#include "ndops/op.h"

// A kernel serves few dtypes and often only contiguous tensors. These bring an op's operands into
// such a form and its outputs back, on the context's device, and copy only where they must.

namespace ndops {

/// The dtype in which sums of `dtype` are taken.
constexpr DType summing_dtype(DType dtype) {
  return dtype == DType::float16 || dtype == DType::bfloat16 ? DType::float32 : dtype;
}

/// A tensor of rank 0 that holds `value` as cast converts it; for strings, the empty one.
Tensor scalar_of(DType dtype, double value);

/// Refuses the attribute `name` unless `dtype` holds its value, to within rounding for floats.
void require_holds_attr(const OpArguments& op, std::string_view name, DType dtype);

/// Overwrites the contiguous `target` with the elements of `source`, converted and in order.
void convert_into(const LaunchContext& context, const Tensor& source, const Tensor& target);

/// `x` itself if it has this dtype or is undefined, and else a contiguous copy that has.
Tensor as_dtype(const LaunchContext& context, const Tensor& x, DType dtype);

/// The same, but always contiguous.
Tensor as_dense(const LaunchContext& context, const Tensor& x, DType dtype);

inline Tensor dense_input_as(const OpContext& op, std::string_view name, DType dtype) {
  return as_dense(op.launch(), op.input(name), dtype);
}

inline Tensor widened(const LaunchContext& context, const Tensor& x) {
  return as_dtype(context, x, summing_dtype(x.dtype()));
}

/// Lets `compute` fill a contiguous tensor of `dtype` whose values then are those of `target`,
/// which may have any strides.
void fill_through(const LaunchContext& context, const Tensor& target, DType dtype,
                  FunctionRef<void(const Tensor&)> compute);

inline void compute_result_as(OpContext& op, DType dtype,
                              FunctionRef<void(const Tensor&)> compute) {
  fill_through(op.launch(), op.output("result"), dtype, compute);
}

/// Calls `compute` with a contiguous tensor for each of the outputs, in its summing_dtype().
void compute_widened(OpContext& op, std::initializer_list<std::string_view> outputs,
                     FunctionRef<void(std::span<const Tensor>)> compute);

}  // namespace ndops
