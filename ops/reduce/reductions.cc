// Ops that combine all elements along some axes into one value.

#include <limits>

#include "ops/reduce/fold_axes.h"
#include "ops/reduce/reduction_op.h"
#include "ops/staging.h"

namespace ndops {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr DTypeSet kBool{DType::boolean};

OpBuilder spread_reduction(std::string_view name) {
  OpBuilder builder = reduction(name, kFloats);
  builder.attr("bias_corrected", false, "Whether to divide by one less than the count.");
  return builder;
}

/// `about` gives each result's centre, for the folds that take one.
void reduce(OpContext& op, const Folding& folding, double of_nothing,
            const std::optional<Folding>& about = {}) {
  const Tensor& x = op.input("x");
  const Tensor& result = op.output("result");
  if (x.size() == 0) return result.copy_from(scalar_of(x.dtype(), of_nothing), op.launch());
  const AxisSet axes = axes_of(op);
  fold_axes(op.launch(), folding, x, axes, result,
            about ? folded(op.launch(), *about, x, axes) : Tensor());
}

void reduce_spread(OpContext& op, Ending ending) {
  const int64_t count = count_of(op);
  const int64_t divisor = op.attr<bool>("bias_corrected") ? count - 1 : count;
  reduce(op, {Fold::square_sum, divisor, ending}, kNan, Folding{Fold::sum, count});
}

}  // namespace

#define DECLARE_SPREAD(name) static OpBuilder ndops_op_##name = spread_reduction(#name)

DECLARE_REDUCTION(reduce_sum, kNumbers)
    .doc(
        "Adds up the elements along some axes.\n\n"
        "Floats are summed in float32 or wider, in a tree that does not depend on the number of "
        "threads. Integers wrap around.");
OP_IMPL(reduce_sum) {
  reduce(op, {Fold::sum}, 0);
}

DECLARE_REDUCTION(reduce_mean, kNumbers)
    .doc(
        "Averages the elements along some axes.\n\n"
        "Integers are summed in 64 bits and divided towards zero. The mean of nothing is NaN, or "
        "0 for integers.");
OP_IMPL(reduce_mean) {
  reduce(op, {Fold::sum, count_of(op)}, kNan);
}

DECLARE_REDUCTION(reduce_prod, kNumbers)
    .doc("Multiplies the elements along some axes. Integers wrap around.");
OP_IMPL(reduce_prod) {
  reduce(op, {Fold::product}, 1);
}

DECLARE_REDUCTION(reduce_max, kNumbersAndBool)
    .doc(
        "Finds the largest element along some axes.\n\n"
        "Any NaN gives NaN. The largest of nothing is minus infinity, or the dtype's lowest "
        "value.");
OP_IMPL(reduce_max) {
  reduce(op, {Fold::max}, op.input("x").dtype() == DType::boolean ? 0 : -kInfinity);
}

DECLARE_REDUCTION(reduce_min, kNumbersAndBool)
    .doc(
        "Finds the smallest element along some axes.\n\n"
        "Any NaN gives NaN. The smallest of nothing is infinity, or the dtype's highest value.");
OP_IMPL(reduce_min) {
  reduce(op, {Fold::min}, kInfinity);
}

DECLARE_REDUCTION(reduce_all, kBool)
    .alias("all")
    .doc("Tests that no element along some axes is false.");
OP_IMPL(reduce_all) {
  reduce(op, {Fold::min}, 1);
}

DECLARE_REDUCTION(reduce_any, kBool)
    .alias("any")
    .doc("Tests that an element along some axes is true.");
OP_IMPL(reduce_any) {
  reduce(op, {Fold::max}, 0);
}

DECLARE_REDUCTION(reduce_norm1, kNumbers)
    .alias("asum")
    .doc("Adds up the magnitudes along some axes.");
OP_IMPL(reduce_norm1) {
  reduce(op, {Fold::abs_sum}, 0);
}

DECLARE_REDUCTION(reduce_norm2, kFloats)
    .doc("Takes the square root of the sum of squares along some axes.");
OP_IMPL(reduce_norm2) {
  reduce(op, {.fold = Fold::square_sum, .ending = Ending::root}, 0);
}

DECLARE_REDUCTION(reduce_sqnorm, kNumbers).doc("Adds up the squares along some axes.");
OP_IMPL(reduce_sqnorm) {
  reduce(op, {Fold::square_sum}, 0);
}

DECLARE_REDUCTION(reduce_norm_max, kNumbers)
    .alias("amax")
    .alias("reduce_normmax")
    .doc("Finds the largest magnitude along some axes.");
OP_IMPL(reduce_norm_max) {
  reduce(op, {Fold::abs_max}, 0);
}

DECLARE_REDUCTION(reduce_logsumexp, kFloats)
    .doc("Computes log(sum(exp(x))) along some axes, without overflow.");
OP_IMPL(reduce_logsumexp) {
  reduce(op, {.fold = Fold::exp_sum, .ending = Ending::logarithm}, -kInfinity, Folding{Fold::max});
}

DECLARE_SPREAD(reduce_variance)
    .alias("var")
    .doc("Averages the squared distances from the mean along some axes.");
OP_IMPL(reduce_variance) {
  reduce_spread(op, Ending::none);
}

DECLARE_SPREAD(reduce_stdev)
    .alias("std")
    .doc("Takes the square root of the variance along some axes.");
OP_IMPL(reduce_stdev) {
  reduce_spread(op, Ending::root);
}

static OpBuilder ndops_op_moments =
    reduction_inputs("moments", kFloats)
        .doc("Computes the mean and the uncorrected variance along some axes.")
        .output("mean", kReducedShapeDoc)
        .output("variance", "The shape of mean.")
        .same("mean", "x")
        .same("variance", "x");

DECLARE_SHAPE_FN(moments) {
  op.set_output("mean", op.input("x").dtype, shape_after_reduction(op));
  op.set_output("variance", op.input("x").dtype, shape_after_reduction(op));
}

OP_IMPL(moments) {
  const Tensor& x = op.input("x");
  const Tensor nan = scalar_of(x.dtype(), kNan);
  const Moments moments =
      x.size() > 0 ? moments_of(op.launch(), x, axes_of(op)) : Moments{nan, nan};
  const auto hand_over = [&](std::string_view name, const Tensor& values) {
    const Tensor& output = op.output(name);
    output.reshape(reduced_shape(x.shape(), axes_of(op)))
        .copy_from(as_dense(op.launch(), values, x.dtype()), op.launch());
  };
  hand_over("mean", moments.mean);
  hand_over("variance", moments.variance);
}

}  // namespace ndops
