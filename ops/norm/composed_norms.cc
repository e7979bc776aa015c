// Normalisations that are a reduction and some elementwise steps.

#include "ops/norm/norm_op.h"
#include "ops/reduce/steps.h"

namespace ndops {

DECLARE_NORM_OP(standardize)
    .doc("Computes (x - mean) / (stdev + epsilon) along some axes, or 0 where the divisor is 0.")
    .attr("axes", IntList{}, "The axes of the moments; none given means all.")
    .attribute_input("axes")
    .attr("epsilon", 0.0, "Added to the uncorrected standard deviation.")
    .composed_of({"subtract", "sqrt", "add", "divide_no_nan"});

DECLARE_SHAPE_FN(standardize) {
  chosen_axes(op, op.input("x").rank());
  set_result_like_x(op);
}

OP_IMPL(standardize) {
  const Steps run(op);
  run_widened(op, [&](const Tensor& x, const Tensor& result) {
    const Moments moments = moments_of(op.launch(), x, chosen_axes(op, x.rank()));
    const Tensor divisor = run("add", {run("sqrt", {moments.variance}),
                                       run.number(op.attr<double>("epsilon"), x.dtype())});
    run("divide_no_nan", {run("subtract", {x, moments.mean}, {}, result), divisor}, {}, result);
  });
}

DECLARE_NORM_OP(lp_normalize)
    .doc("Computes x / max(norm, epsilon) along an axis, or 0 where the divisor is 0.")
    .attr("axis", -1, "The axis of the norm.")
    .attr("p", 2, "1 for the sum of magnitudes, 2 for the Euclidean norm.")
    .one_of({int64_t{1}, int64_t{2}})
    .attr("epsilon", 0.0, "The least divisor.")
    .composed_of({"maximum", "divide_no_nan"});

DECLARE_SHAPE_FN(lp_normalize) {
  norm_axis(op);
  set_result_like_x(op);
}

OP_IMPL(lp_normalize) {
  const Steps run(op);
  const Folding norm = op.attr<int64_t>("p") == 1 ? Folding{Fold::abs_sum}
                                                  : Folding{Fold::square_sum, 1, Ending::root};
  run_widened(op, [&](const Tensor& x, const Tensor& result) {
    const Tensor divisor =
        run("maximum", {folded(op.launch(), norm, x, AxisSet().set(norm_axis(op))),
                        run.number(op.attr<double>("epsilon"), x.dtype())});
    run("divide_no_nan", {x, divisor}, {}, result);
  });
}

DECLARE_NORM_OP(lrn)
    .alias("local_response_normalization")
    .doc("Computes x / (bias + alpha * s) ^ beta, where s sums the squares of nearby channels.")
    .attr("axis", -1, "The channels' axis.")
    .attr("size", 11,
          "The channels in a sum. An even number has one more after its own than before.")
    .attr("bias", 1.0, "Added to the scaled sum.")
    .attr("alpha", 1.0, "The factor of the sum, which is not divided by the size.")
    .attr("beta", 0.5, "The exponent.")
    .composed_of({"multiply", "reduce_window", "add", "pow"});

DECLARE_SHAPE_FN(lrn) {
  norm_axis(op);
  REQUIRE_TRUE(op.attr<int64_t>("size") > 0, "size must be positive, got {}",
               op.attr<int64_t>("size"));
  set_result_like_x(op);
}

OP_IMPL(lrn) {
  const Steps run(op);
  run_widened(op, [&](const Tensor& x, const Tensor& result) {
    const Shape lines = lines_along(x.shape(), norm_axis(op));
    const int64_t size =
        std::min(op.attr<int64_t>("size"), 2 * lines[1]);  // That reaches them all.
    const Window window =
        Window::of({1, size, 1}).with_padding({0, (size - 1) / 2, 0}, {0, size / 2, 0});
    const Tensor factors = run("reduce_window", {run("multiply", {x, x}).reshape(lines)},
                               {{"reducer", "sum"}, {"window", window}});
    const auto apply = [&](std::string_view step, double operand) {
      run(step, {factors, run.number(operand, x.dtype())}, {}, factors);
    };
    apply("multiply", op.attr<double>("alpha"));
    apply("add", op.attr<double>("bias"));
    apply("pow", -op.attr<double>("beta"));
    run("multiply", {x, factors.reshape(x.shape())}, {}, result);
  });
}

}  // namespace ndops
