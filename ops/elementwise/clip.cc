#include <cmath>
#include <limits>

#include "ops/elementwise/functor_op.h"

namespace ndops {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Narrow integers are clipped in a wider type, so their bounds must be brought into range first.
functors::Parameters bounds_for(DType dtype, double min, double max) {
  if (kFloats.contains(dtype)) return {min, max};
  const int digits =
      static_cast<int>(8 * size_of(dtype)) - (kSignedIntegers.contains(dtype) ? 1 : 0);
  const double highest = std::ldexp(1, digits) - 1;
  const double lowest = kSignedIntegers.contains(dtype) ? -std::ldexp(1, digits) : 0;
  return {std::clamp(std::ceil(min), lowest, highest),
          std::clamp(std::floor(max), lowest, highest)};
}

}  // namespace

DECLARE_OP(clip)
    .alias("clipbyvalue")
    .alias("ClipByValue")
    .family("elementwise")
    .doc(
        "Limits each element to a range.\n\n"
        "Bounds are attributes, tensors or both. Where they cross, the upper one wins. NaN stays.")
    .input("x", "The values.")
    .optional_input("lower", "Lower bounds, which broadcast together with x.")
    .optional_input("upper", "Upper bounds, which broadcast together with x.")
    .attr("min", -kInfinity, "A lower bound for all elements.")
    .attr("max", kInfinity, "An upper bound for all elements.")
    .output("result", "The broadcast shape.")
    .in_place("x")
    .any_strides("result")
    .elementwise()
    .helper(helpers::elementwise);

DECLARE_TYPES(clip) {
  types.allow("x", kNumbers).same("lower", "x").same("upper", "x").same("result", "x");
}

DECLARE_SHAPE_FN(clip) {
  for (const char* bound : {"min", "max"}) {
    REQUIRE_TRUE(!std::isnan(op.attr<double>(bound)), "{} must not be NaN", bound);
  }
  Shape shape = op.input("x").shape;
  for (const char* bound : {"lower", "upper"}) {
    if (op.has_input(bound)) shape = broadcast_shapes(shape, op.input(bound).shape);
  }
  op.set_output("result", op.input("x").dtype, shape);
}

OP_IMPL(clip) {
  const Tensor& result = op.output("result");
  const DType dtype = result.dtype();
  const Tensor& lower = op.input("lower");
  const Tensor& upper = op.input("upper");
  const double min = op.attr<double>("min");
  const double max = op.attr<double>("max");
  const Tensor* values = &op.input("x");
  if (lower.defined()) {
    apply_functor<functors::Maximum>(op, dtype, {values, &lower}, result);
    values = &result;
  }
  if (min > -kInfinity || max < kInfinity || (!lower.defined() && !upper.defined())) {
    apply_functor<functors::Clip>(op, dtype, {values}, result, bounds_for(dtype, min, max));
    values = &result;
  }
  if (upper.defined()) apply_functor<functors::Minimum>(op, dtype, {values, &upper}, result);
}

}  // namespace ndops
