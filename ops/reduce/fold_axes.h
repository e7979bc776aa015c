#pragma once

#include "ops/reduce/axes.h"

namespace ndops {

/// Declares the slots that the functions here and in axes.h call.
OpBuilder folding_op(std::string_view name, std::string_view family);

/// Reduces `axes` of `x`, which has any strides and is not empty, into the contiguous `result` of
/// any dtype. `centre`, if defined, is as folded() gives it.
void fold_axes(const LaunchContext& context, const Folding& folding, const Tensor& x, AxisSet axes,
               const Tensor& result, const Tensor& centre = {});

/// The same into a new tensor of the folding_dtype(), in which `axes` have size 1.
Tensor folded(const LaunchContext& context, const Folding& folding, const Tensor& x, AxisSet axes,
              const Tensor& centre = {});

/// As folded() gives them. The variance is the mean squared distance from the mean.
struct Moments {
  Tensor mean;
  Tensor variance;
};
Moments moments_of(const LaunchContext& context, const Tensor& x, AxisSet axes);

}  // namespace ndops
