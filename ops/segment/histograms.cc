// Ops that count values into bins.

#include <cmath>

#include "core/slots/segments.h"
#include "ops/index/indices.h"
#include "ops/reduce/fold_axes.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {
namespace {

/// Adds each weight, or else 1, to the element of `counts` that its bin names, if there is one.
void count_bins(const LaunchContext& context, const Tensor& bins, const Tensor& weights,
                const Tensor& counts) {
  if (counts.size() == 0) return;
  const DType dtype = weights.defined() ? folding_dtype(counts.dtype()) : DType::int64;
  fill_through(context, counts, dtype, [&](const Tensor& totals) {
    totals.copy_from(scalar_of(dtype, 0), context);
    if (bins.size() == 0) return;
    const Tensor terms =
        weights.defined()
            ? weights
            : scalar_of(dtype, 1).to(context.device, context).broadcast_to(bins.shape());
    helpers::fold_segments(
        context, {Fold::sum}, as_dense(context, terms, dtype).reshape({bins.size(), 1}),
        as_dense(context, bins, DType::int64), totals.reshape({totals.size(), 1}));
  });
}

bool is_weighted(const OpArguments& op) {
  return op.has_input("weights") && element_count(op.input("weights").shape) > 0;
}

}  // namespace

static OpBuilder ndops_op_bincount =
    folding_op("bincount", "segment")
        .doc("Counts how often each whole number from 0 occurs, or adds up its weights.")
        .input("x", "Of any shape; none may be negative.")
        .optional_input("weights", "The shape of x; empty counts as left out.")
        .attr("min_length", 0, "The fewest bins.")
        .attr("max_length", -1, "The most bins, or -1 for no limit. Greater values are dropped.")
        .attribute_input("min_length")
        .attribute_input("max_length")
        .attr("dtype", DType::int64, "The result's dtype; a float if the weights are.")
        .output("counts", "A vector that reaches the greatest value, within those limits.")
        .helper(helpers::fold_segments);

DECLARE_TYPES(bincount) {
  types.allow("x", kIndices).allow("weights", kNumbers).allow("counts", kNumbers);
}

DECLARE_SHAPE_FN(bincount) {
  const int64_t least = op.attr<int64_t>("min_length");
  const int64_t most = op.attr<int64_t>("max_length");
  const DType dtype = op.attr<DType>("dtype");
  REQUIRE_TRUE(least >= 0 && (most == -1 || most >= least),
               "min_length must be from 0 to max_length, got {} and {}", least, most);
  if (is_weighted(op)) {
    const TensorSpec& weights = op.input("weights");
    REQUIRE_TRUE(weights.shape == op.input("x").shape, "weights must have the shape {}, got {}",
                 op.input("x").shape, weights.shape);
    REQUIRE_TRUE(kFloats.contains(dtype) || !kFloats.contains(weights.dtype),
                 "{} weights need a float dtype, got {}", weights.dtype, dtype);
  }
  op.set_output("counts", dtype, {least == most ? least : kUnknownSize});
}

OP_IMPL(bincount) {
  const Bounds range = bounds_of(op.launch(), op.input("x"));
  REQUIRE_TRUE(range.lowest >= 0, "x must not be negative, got {}", range.lowest);
  const int64_t most = op.attr<int64_t>("max_length");
  const int64_t last = most == -1 ? range.highest : std::min(range.highest, most - 1);
  count_bins(op.launch(), op.input("x"), is_weighted(op) ? op.input("weights") : Tensor(),
             op.allocate_output("counts",
                                {std::max(checked_add(last, 1), op.attr<int64_t>("min_length"))}));
}

static OpBuilder ndops_op_histogram_fixed_width =
    folding_op("histogram_fixed_width", "segment")
        .doc(
            "Counts the values in bins of equal width.\n\n"
            "Values outside the range count in the first or last bin, and NaN in none.")
        .input("x", "Of any shape.")
        .required_attr<FloatList>("range", "Where the first bin starts and the last ends.")
        .attr("bins", 100, "The number of bins.")
        .attribute_input("range")
        .attribute_input("bins")
        .attr("dtype", DType::int64, "The result's dtype.")
        .output("counts", "[bins].")
        .helper(helpers::fold_segments)
        .composed_of({"subtract", "divide", "maximum", "minimum", "is_nan", "select"});

DECLARE_TYPES(histogram_fixed_width) {
  types.allow("x", kNumbers).allow("counts", kNumbers);
}

DECLARE_SHAPE_FN(histogram_fixed_width) {
  const auto& range = op.attr<FloatList>("range");
  const int64_t bins = op.attr<int64_t>("bins");
  REQUIRE_TRUE(range.size() == 2 && range[0] < range[1] && std::isfinite(range[1] - range[0]),
               "range must be two finite numbers in rising order, got {}",
               to_string(AttrValue(range)));
  REQUIRE_TRUE(bins > 0, "bins must be positive, got {}", bins);
  op.set_output("counts", op.attr<DType>("dtype"), {bins});
}

OP_IMPL(histogram_fixed_width) {
  const Steps run(op);
  const auto& range = op.attr<FloatList>("range");
  const auto bins = static_cast<double>(op.attr<int64_t>("bins"));
  const auto number = [&](double value) { return run.number(value, DType::float64); };
  const Tensor places = run("subtract", {op.input("x"), number(range[0])});
  run("divide", {places, number((range[1] - range[0]) / bins)}, {}, places);
  run("maximum", {places, number(0)}, {}, places);
  run("minimum", {places, number(bins - 1)}, {}, places);
  count_bins(op.launch(), run("select", {run("is_nan", {places}), number(-1), places}), {},
             op.output("counts"));
}

}  // namespace ndops
