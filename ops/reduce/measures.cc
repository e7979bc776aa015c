// Reductions that are composed of a map and one of those in reductions.cc.

#include <cmath>
#include <numbers>

#include "ops/reduce/reduction_op.h"
#include "ops/staging.h"

namespace ndops {
namespace {

void map_and_reduce(OpContext& op, std::string_view map, std::string_view reduce) {
  deliver(op, "result", reduced_like(op, reduce, Steps(op)(map, {op.input("x")})));
}

Tensor entropy_of(const OpContext& op) {
  const Steps run(op);
  const Tensor x = widened(op.launch(), op.input("x"));
  return run("neg", {reduced_like(op, "reduce_sum", run("xlogy", {x, x}))});
}

Tensor nonzero_count(const OpContext& op) {
  const Tensor marks = as_dtype(op.launch(), op.input("x"), DType::boolean);
  return reduced_like(op, "reduce_sum", as_dtype(op.launch(), marks, DType::int64));
}

void require_elements(const OpArguments& op) {
  REQUIRE_TRUE(count_of(op) > 0, "there are no elements along the axes of the shape {}",
               op.input("x").shape);
}

void infer_indices(ShapeContext& op) {
  require_elements(op);
  op.set_output("result", DType::int64, shape_after_reduction(op));
}

void locate_magnitude(OpContext& op, std::string_view search) {
  const Steps run(op);
  Tensor magnitudes = run("abs", {op.input("x")});
  if (kSignedIntegers.contains(magnitudes.dtype())) {
    // The lowest value is its own abs, but has the right bits for the unsigned type.
    const DType unsigned_dtype = parse_dtype(fmt::format("u{}", magnitudes.dtype()));
    magnitudes = as_dtype(op.launch(), magnitudes, unsigned_dtype);
  }
  deliver(op, "result", run(search, {reduced_axes_as_one(op, magnitudes)}, {{"axes", -1}}));
}

}  // namespace

DECLARE_REDUCTION(reduce_abs_min, kNumbers)
    .alias("amin")
    .doc("Finds the smallest magnitude along some axes.")
    .composed_of({"abs", "reduce_min"});
OP_IMPL(reduce_abs_min) {
  map_and_reduce(op, "abs", "reduce_min");
}

DECLARE_REDUCTION(reduce_abs_mean, kNumbers)
    .alias("amean")
    .doc("Averages the magnitudes along some axes.")
    .composed_of({"abs", "reduce_mean"});
OP_IMPL(reduce_abs_mean) {
  map_and_reduce(op, "abs", "reduce_mean");
}

DECLARE_REDUCTION(has_nan, kFloats, Gives::boolean)
    .alias("hasnan")
    .doc("Tests that an element along some axes is NaN.")
    .composed_of({"is_nan", "reduce_any"});
OP_IMPL(has_nan) {
  map_and_reduce(op, "is_nan", "reduce_any");
}

DECLARE_REDUCTION(has_inf, kFloats, Gives::boolean)
    .alias("hasinf")
    .doc("Tests that an element along some axes is an infinity.")
    .composed_of({"is_inf", "reduce_any"});
OP_IMPL(has_inf) {
  map_and_reduce(op, "is_inf", "reduce_any");
}

DECLARE_REDUCTION(count_nonzero, kNumbersAndBool, Gives::int64)
    .alias("countNonZero")
    .doc("Counts the elements along some axes that are not zero. NaN is not zero.")
    .composed_of({"reduce_sum"});
OP_IMPL(count_nonzero) {
  deliver(op, "result", nonzero_count(op));
}

DECLARE_REDUCTION(count_zero, kNumbersAndBool, Gives::int64)
    .alias("countZero")
    .doc("Counts the zeros along some axes.")
    .composed_of({"reduce_sum", "subtract"});
OP_IMPL(count_zero) {
  const Steps run(op);
  deliver(op, "result", run("subtract", {run.integer(count_of(op)), nonzero_count(op)}));
}

DECLARE_REDUCTION(entropy, kFloats)
    .doc("Computes -sum(x log(x)) along some axes. A zero adds nothing.")
    .composed_of({"xlogy", "reduce_sum", "neg"});
OP_IMPL(entropy) {
  deliver(op, "result", entropy_of(op));
}

DECLARE_REDUCTION(log_entropy, kFloats)
    .alias("logentropy")
    .doc("Takes the natural logarithm of the entropy along some axes.")
    .composed_of({"entropy", "log"});
OP_IMPL(log_entropy) {
  deliver(op, "result", Steps(op)("log", {entropy_of(op)}));
}

DECLARE_REDUCTION(shannon_entropy, kFloats)
    .alias("shannonentropy")
    .doc("Computes the entropy in bits, -sum(x log2(x)), along some axes.")
    .composed_of({"entropy", "multiply"});
OP_IMPL(shannon_entropy) {
  const Steps run(op);
  const Tensor nats = entropy_of(op);
  deliver(op, "result", run("multiply", {nats, run.number(std::numbers::log2e, nats.dtype())}));
}

DECLARE_REDUCTION(norm, kFloats)
    .doc(
        "Computes the p-norm, sum(|x|^p)^(1 / p), along some axes.\n\n"
        "Several axes count as one, so the 2-norm of a matrix is its Frobenius norm.")
    .attr("p", 2.0, "Positive. Infinity gives the largest magnitude.")
    .composed_of({"reduce_norm1", "reduce_norm2", "reduce_norm_max", "abs", "pow", "reduce_sum"});

DECLARE_SHAPE_FN(norm) {
  REQUIRE_TRUE(op.attr<double>("p") > 0, "p must be positive, got {}", op.attr<double>("p"));
  op.set_output("result", op.input("x").dtype, shape_after_reduction(op));
}

OP_IMPL(norm) {
  const Steps run(op);
  const Tensor& x = op.input("x");
  const double p = op.attr<double>("p");
  if (p == 1 || p == 2 || std::isinf(p)) {
    const char* const name = p == 1 ? "reduce_norm1" : p == 2 ? "reduce_norm2" : "reduce_norm_max";
    return deliver(op, "result", reduced_like(op, name, x));
  }
  // In float64, as high powers soon overflow.
  const Tensor powers = run("pow", {run("abs", {x}), run.number(p, DType::float64)});
  deliver(op, "result",
          run("pow", {reduced_like(op, "reduce_sum", powers), run.number(1 / p, DType::float64)}));
}

DECLARE_REDUCTION(argamax, kNumbers, Gives::int64)
    .doc("Finds the index of the first largest magnitude along some axes, as argmax counts it.")
    .shape_function(infer_indices)
    .composed_of({"abs", "argmax"});
OP_IMPL(argamax) {
  locate_magnitude(op, "argmax");
}

DECLARE_REDUCTION(argamin, kNumbers, Gives::int64)
    .doc("Finds the index of the first smallest magnitude along some axes, as argmin counts it.")
    .shape_function(infer_indices)
    .composed_of({"abs", "argmin"});
OP_IMPL(argamin) {
  locate_magnitude(op, "argmin");
}

enum class PercentileRounding : uint8_t { lower, higher, nearest };

template <>
struct Choices<PercentileRounding> {
  static constexpr std::string_view kName = "PercentileRounding";
  static constexpr std::array kValues{"lower", "higher", "nearest"};
};

DECLARE_REDUCTION(percentile, kNumbers)
    .doc(
        "Picks the element that is q percent of the way through those along some axes, once they "
        "are sorted.\n\nNaN is the largest value.")
    .required_attr<double>("q", "From 0 to 100.")
    .attr("interpolation", PercentileRounding::nearest,
          "Which element stands for a place between two. Halfway, the nearest is the lower.")
    .composed_of({"sort"});

DECLARE_SHAPE_FN(percentile) {
  const double q = op.attr<double>("q");
  REQUIRE_TRUE(q >= 0 && q <= 100, "q must be from 0 to 100, got {}", q);
  require_elements(op);
  op.set_output("result", op.input("x").dtype, shape_after_reduction(op));
}

OP_IMPL(percentile) {
  const auto rounding = op.attr<PercentileRounding>("interpolation");
  const double place = static_cast<double>(count_of(op) - 1) * op.attr<double>("q") / 100;
  const double index = rounding == PercentileRounding::lower    ? std::floor(place)
                       : rounding == PercentileRounding::higher ? std::ceil(place)
                                                                : std::ceil(place - 0.5);
  const Tensor sorted = Steps(op)("sort", {reduced_axes_as_one(op, op.input("x"))});
  deliver(op, "result", sorted.select(-1, static_cast<int64_t>(index)));
}

static OpBuilder ndops_op_sufficient_statistics =
    reduction_inputs("sufficient_statistics", kFloats)
        .doc("Gives the count, the sum and the sum of squares along some axes.")
        .output("count", "A scalar: the number of elements in each sum.")
        .output("sum", kReducedShapeDoc)
        .output("square_sum", "The shape of sum.")
        .same("count", "x")
        .same("sum", "x")
        .same("square_sum", "x")
        .composed_of({"reduce_sum", "reduce_sqnorm"});

DECLARE_SHAPE_FN(sufficient_statistics) {
  const DType dtype = op.input("x").dtype;
  op.set_output("count", dtype, {});
  op.set_output("sum", dtype, shape_after_reduction(op));
  op.set_output("square_sum", dtype, shape_after_reduction(op));
}

OP_IMPL(sufficient_statistics) {
  deliver(op, "count", Steps(op).integer(count_of(op)));
  deliver(op, "sum", reduced_like(op, "reduce_sum", op.input("x")));
  deliver(op, "square_sum", reduced_like(op, "reduce_sqnorm", op.input("x")));
}

DECLARE_OP(normalize_moments)
    .family("reduce")
    .doc("Gives the mean and the uncorrected variance from sufficient_statistics.")
    .input("count", "The number of elements in each sum; broadcasts to sum.")
    .input("sum", "The sums of the values less shift.")
    .input("square_sum", "The sums of their squares; broadcasts to sum.")
    .attr("shift", 0.0, "Added to the mean.")
    .output("mean", "The shape of sum.")
    .output("variance", "The shape of sum.")
    .composed_of({"divide", "add", "subtract", "square"});

DECLARE_TYPES(normalize_moments) {
  uses_index_helpers(types).allow("count", kNumbers).allow("sum", kFloats);
  types.same("square_sum", "sum").same("mean", "sum").same("variance", "sum");
}

DECLARE_SHAPE_FN(normalize_moments) {
  const TensorSpec& sum = op.input("sum");
  require_input_broadcasts(op, "count", sum.shape);
  require_input_broadcasts(op, "square_sum", sum.shape);
  op.set_output("mean", sum.dtype, sum.shape);
  op.set_output("variance", sum.dtype, sum.shape);
}

OP_IMPL(normalize_moments) {
  const Steps run(op);
  const Tensor count = as_dtype(op.launch(), op.input("count"), DType::float64);
  const Tensor mean = run("divide", {op.input("sum"), count});
  const Tensor mean_square = run("divide", {op.input("square_sum"), count});
  deliver(op, "mean", run("add", {mean, run.number(op.attr<double>("shift"), DType::float64)}));
  deliver(op, "variance", run("subtract", {mean_square, run("square", {mean})}));
}

}  // namespace ndops
