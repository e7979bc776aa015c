// Ops that tell something about a tensor's elements as a whole.

#include <cmath>

#include "ops/reduce/axes.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {
namespace {

OpBuilder predicate(std::string_view name, DTypeSet dtypes) {
  OpBuilder builder(name);
  uses_index_helpers(builder)
      .family("reduce")
      .input("x", "The values.")
      .output("result", "A scalar.")
      .allow("x", dtypes)
      .allow("result", {DType::boolean})
      .shape_function([](ShapeContext& op) { op.set_output("result", DType::boolean, {}); });
  return builder;
}

void compare_neighbours(OpContext& op, std::string_view comparison) {
  const Steps run(op);
  const int64_t size = op.input("x").size();
  if (size < 2) return deliver(op, "result", run.integer(1));
  const Tensor x = op.input("x").reshape({size}, op.launch());
  run("reduce_all", {run(comparison, {x.slice(0, 0, size - 1), x.slice(0, 1, size - 1)})}, {},
      op.output("result"));
}

}  // namespace

static OpBuilder ndops_op_is_non_decreasing =
    predicate("is_non_decreasing", kNumbers)
        .doc("Tests that each element is at most the next, in row-major order.")
        .composed_of({"less_equal", "reduce_all"});
OP_IMPL(is_non_decreasing) {
  compare_neighbours(op, "less_equal");
}

static OpBuilder ndops_op_is_strictly_increasing =
    predicate("is_strictly_increasing", kNumbers)
        .doc("Tests that each element is less than the next, in row-major order.")
        .composed_of({"less", "reduce_all"});
OP_IMPL(is_strictly_increasing) {
  compare_neighbours(op, "less");
}

static OpBuilder ndops_op_is_numeric_tensor =
    predicate("is_numeric_tensor", kAllDTypes)
        .doc("Tests that a tensor holds integers or floats.")
        .spec_only("x");
OP_IMPL(is_numeric_tensor) {
  deliver(op, "result", Steps(op).integer(kNumbers.contains(op.input("x").dtype()) ? 1 : 0));
}

DECLARE_OP(zero_fraction)
    .family("reduce")
    .doc("Gives the share of the elements that are zero, or NaN if there are none.")
    .input("x", "The values.")
    .output("result", "A scalar.")
    .composed_of({"count_zero", "divide"});

DECLARE_TYPES(zero_fraction) {
  types.allow("x", kNumbersAndBool).allow("result", {DType::float64});
}

DECLARE_SHAPE_FN(zero_fraction) {
  op.set_output("result", DType::float64, {});
}

OP_IMPL(zero_fraction) {
  const Steps run(op);
  const Tensor& x = op.input("x");
  run("divide", {run("count_zero", {x}), run.number(x.size(), DType::float64)}, {},
      op.output("result"));
}

DECLARE_OP(is_max)
    .alias("ismax")
    .alias("IsMax")
    .family("reduce")
    .doc("Puts 1 at the first largest element along some axes, and 0 elsewhere.")
    .input("x", "The values.")
    .attr("axes", IntList{}, "The axes to search; none given means all.")
    .attribute_input("axes")
    .output("result", "The shape of x.")
    .composed_of({"argmax", "range", "equal"});

DECLARE_TYPES(is_max) {
  uses_index_helpers(types).allow("x", kNumbersAndBool).same("result", "x");
}

DECLARE_SHAPE_FN(is_max) {
  const TensorSpec& x = op.input("x");
  chosen_axes(op, x.rank());
  op.set_output("result", x.dtype, x.shape);
}

OP_IMPL(is_max) {
  const Steps run(op);
  const Tensor& x = op.input("x");
  const Shape searched = reduced_shape(x.shape(), ~chosen_axes(op, x.rank()));
  const Tensor places =
      run("range", {run.integer(0), run.integer(element_count(searched))}).reshape(searched);
  const Tensor best = run("argmax", {x}, {{"axes", op.attr<IntList>("axes")}, {"keep_dims", true}});
  deliver(op, "result", run("equal", {best, places}));
}

DECLARE_OP(histogram)
    .family("segment")
    .doc(
        "Counts the values in bins of equal width from the least to the greatest.\n\n"
        "If all are equal, they are in the first bin.")
    .input("x", "Of any shape. NaN and infinities are refused.")
    .required_attr<int64_t>("bins", "The number of bins.")
    .attribute_input("bins")
    .output("counts", "[bins].")
    .composed_of({"reduce_min", "reduce_max", "histogram_fixed_width"});

DECLARE_TYPES(histogram) {
  uses_index_helpers(types).allow("x", kNumbers).allow("counts", {DType::int64});
}

DECLARE_SHAPE_FN(histogram) {
  const int64_t bins = op.attr<int64_t>("bins");
  REQUIRE_TRUE(bins > 0, "bins must be positive, got {}", bins);
  op.set_output("counts", DType::int64, {bins});
}

OP_IMPL(histogram) {
  const Steps run(op);
  const Tensor& x = op.input("x");
  const auto extreme = [&](std::string_view search) {
    if (x.size() == 0) return 0.0;
    return *as_dtype(op.launch(), run(search, {x}), DType::float64)
                .to({}, op.launch())
                .data<double>();
  };
  const double least = extreme("reduce_min");
  const double greatest = extreme("reduce_max");
  REQUIRE_TRUE(std::isfinite(greatest - least), "x must have a finite range, got {} to {}", least,
               greatest);
  const double end = greatest > least ? greatest : least + std::max(std::abs(least), 1.0);
  run("histogram_fixed_width", {x},
      {{"range", FloatList{least, end}}, {"bins", op.attr<int64_t>("bins")}}, op.output("counts"));
}

}  // namespace ndops
