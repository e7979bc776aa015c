#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "ops/window/regions.h"

// For ops whose kernels take float32 and float64 alone.

namespace ndops {

/// `x` itself if it has that dtype or is undefined, else a converted copy.
Tensor in_dtype(const LaunchContext& context, const Tensor& x, DType dtype);

/// `x` in its summing_dtype().
inline Tensor widened(const LaunchContext& context, const Tensor& x) {
  return in_dtype(context, x, summing_dtype(x.dtype()));
}

/// Calls `compute` with a contiguous tensor for each of the outputs, in its summing_dtype().
void compute_widened(OpContext& op, std::initializer_list<std::string_view> outputs,
                     FunctionRef<void(std::span<const Tensor>)> compute);

}  // namespace ndops
