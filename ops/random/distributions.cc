// Ops that fill a new tensor with random numbers.

#include <cmath>

#include "ops/random/seeded.h"
#include "ops/reduce/axes.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {
namespace {

void declare_shape(OpBuilder& types) {
  types.required_attr<IntList>("shape", "The result's shape.").attribute_input("shape");
}

void declare_number(OpBuilder& types, std::string_view name, double usual, std::string_view doc) {
  types.attr(name, usual, doc).attribute_input(name);
}

void declare_result(OpBuilder& types, DTypeSet dtypes, std::string_view doc = "The numbers.") {
  declare_seed(types);
  types.attr("dtype", DType::float32, "The result's dtype.")
      .output("result", doc)
      .allow("result", dtypes);
}

/// `each` is the shape of the parameters, which follows the attribute shape.
void set_result(ShapeContext& op, DTypeSet dtypes, const Shape& each = {}) {
  const DType dtype = op.attr<DType>("dtype");
  REQUIRE_TRUE(dtypes.contains(dtype), "dtype must be {}, got {}", dtypes, dtype);
  generator_of(op);
  const Shape shape = joined(Shape(op.attr<IntList>("shape")), each);
  element_count(shape);
  op.set_output("result", dtype, shape);
}

/// Draws in `dtype`, and converts that to the result's.
void fill_result(OpContext& op, DType dtype, Distribution distribution, double scale = 1,
                 double shift = 0, const Tensor& parameters = {}) {
  fill_through(op.launch(), op.output("result"), dtype, [&](const Tensor& numbers) {
    helpers::draw(op.launch(), {generator_of(op), distribution, scale, shift}, parameters, numbers);
  });
}

DType float_dtype(const OpArguments& op) {
  return op.attr<DType>("dtype") == DType::float64 ? DType::float64 : DType::float32;
}

void require_whole_range(DType dtype, double min, double max) {
  const int bits = 8 * size_of(dtype) - (kSignedIntegers.contains(dtype) ? 1 : 0);
  const double limit = std::ldexp(1, std::min(bits, 52));
  REQUIRE_TRUE(min == std::floor(min) && max == std::floor(max) && min < max && max <= limit &&
                   min >= (kSignedIntegers.contains(dtype) ? -limit : 0),
               "min up to max must be whole numbers that {} holds, within 2^52, got {} and {}",
               dtype, min, max);
}

void declare_normal(OpBuilder& types) {
  declare_shape(types);
  declare_number(types, "mean", 0, "The centre.");
  declare_number(types, "stddev", 1, "The standard deviation of the whole normal distribution.");
  declare_result(types, kFloats);
}

void infer_normal(ShapeContext& op) {
  const double stddev = op.attr<double>("stddev");
  REQUIRE_TRUE(stddev >= 0, "stddev must not be negative, got {}", stddev);
  set_result(op, kFloats);
}

constexpr std::string_view kDrawsDoc = "The shape of the draws for each element of the parameters.";

}  // namespace

DECLARE_OP(random_bits)
    .doc("Gives the words of the Philox4x32-10 generator, four for each step of its counter.")
    .output("result", "The words, in row-major order.");

DECLARE_TYPES(random_bits) {
  declare_shape(types);
  declare_seed(types);
  types.allow("result", {DType::uint32});
}

DECLARE_SHAPE_FN(random_bits) {
  const Shape shape(op.attr<IntList>("shape"));
  element_count(shape);
  generator_of(op);
  op.set_output("result", DType::uint32, shape);
}

OP_IMPL(random_bits) {
  fill_result(op, DType::uint32, Distribution::uniform);
}

DECLARE_OP(random_uniform)
    .alias("randomuniform")
    .doc("Draws numbers evenly from min up to max, which is left out.")
    .composed_of({"less", "select"});

DECLARE_TYPES(random_uniform) {
  declare_shape(types);
  declare_number(types, "min", 0, "The least number.");
  declare_number(types, "max", 1, "The end of the range.");
  declare_result(types, kNumbers);
}

DECLARE_SHAPE_FN(random_uniform) {
  const double min = op.attr<double>("min");
  const double max = op.attr<double>("max");
  REQUIRE_TRUE(min <= max && std::isfinite(max - min),
               "min and max must be finite and in rising order, got {} and {}", min, max);
  if (const DType dtype = op.attr<DType>("dtype"); kIntegers.contains(dtype)) {
    require_whole_range(dtype, min, max);
  }
  set_result(op, kNumbers);
}

OP_IMPL(random_uniform) {
  const double min = op.attr<double>("min");
  const double max = op.attr<double>("max");
  const DType dtype = op.attr<DType>("dtype");
  const DType drawn_as = kIntegers.contains(dtype) ? DType::int64 : float_dtype(op);
  fill_result(op, drawn_as, Distribution::uniform, max - min, min);
  if (drawn_as != DType::float32 || dtype == drawn_as) return;
  // Rounding to 16 bits can reach max again.
  const Steps run(op);
  const Tensor& result = op.output("result");
  run("select", {run("less", {result, run.number(max, dtype)}), result, run.number(min, dtype)}, {},
      result);
}

DECLARE_OP(random_normal).alias("randomnormal").doc("Draws numbers from a normal distribution.");

DECLARE_TYPES(random_normal) {
  declare_normal(types);
  types.shape_function(infer_normal);
}

OP_IMPL(random_normal) {
  fill_result(op, float_dtype(op), Distribution::normal, op.attr<double>("stddev"),
              op.attr<double>("mean"));
}

DECLARE_OP(random_truncated_normal)
    .doc("Draws normal numbers, and draws again any that is two standard deviations off or more.");

DECLARE_TYPES(random_truncated_normal) {
  declare_normal(types);
  types.shape_function(infer_normal);
}

OP_IMPL(random_truncated_normal) {
  fill_result(op, DType::float64, Distribution::truncated_normal, op.attr<double>("stddev"),
              op.attr<double>("mean"));
}

DECLARE_OP(random_exponential).doc("Draws numbers from an exponential distribution.");

DECLARE_TYPES(random_exponential) {
  declare_shape(types);
  declare_number(types, "rate", 1, "Lambda: 1 over the mean.");
  declare_result(types, kFloats);
}

DECLARE_SHAPE_FN(random_exponential) {
  const double rate = op.attr<double>("rate");
  REQUIRE_TRUE(rate > 0, "rate must be positive, got {}", rate);
  set_result(op, kFloats);
}

OP_IMPL(random_exponential) {
  fill_result(op, DType::float64, Distribution::exponential, 1 / op.attr<double>("rate"));
}

DECLARE_OP(random_bernoulli).doc("Draws 1 with a probability, and else 0.").composed_of({"less"});

DECLARE_TYPES(random_bernoulli) {
  declare_shape(types);
  declare_number(types, "probability", 0.5, "The chance of a 1.");
  declare_result(types, kNumbersAndBool);
}

DECLARE_SHAPE_FN(random_bernoulli) {
  const double chance = op.attr<double>("probability");
  REQUIRE_TRUE(chance >= 0 && chance <= 1, "probability must be from 0 to 1, got {}", chance);
  set_result(op, kNumbersAndBool);
}

OP_IMPL(random_bernoulli) {
  const Steps run(op);
  const Tensor fractions =
      drawn(op.launch(), {generator_of(op)}, DType::float64, op.output_spec("result").shape);
  deliver(op, "result",
          run("less", {fractions, run.number(op.attr<double>("probability"), DType::float64)}));
}

DECLARE_OP(random_gamma)
    .doc("Draws numbers from gamma distributions, whose means are alpha / beta.")
    .input("alpha", "The distributions' shapes. One that is not positive gives NaN.")
    .optional_input("beta", "Their rates, which broadcast together with alpha; 1 if left out.")
    .attr("shape", IntList{}, kDrawsDoc)
    .attribute_input("shape")
    .composed_of({"divide"});

DECLARE_TYPES(random_gamma) {
  types.allow("alpha", kNumbers).allow("beta", kNumbers);
  declare_result(types, kFloats, "[shape..., the parameters' shape...].");
}

DECLARE_SHAPE_FN(random_gamma) {
  const Shape& alpha = op.input("alpha").shape;
  set_result(op, kFloats,
             op.has_input("beta") ? broadcast_shapes(alpha, op.input("beta").shape) : alpha);
}

OP_IMPL(random_gamma) {
  const LaunchContext& context = op.launch();
  const Tensor& beta = op.input("beta");
  Tensor alpha = op.input("alpha");
  if (beta.defined()) alpha = alpha.broadcast_to(broadcast_shapes(alpha.shape(), beta.shape()));
  const Tensor numbers =
      drawn(context, {generator_of(op), Distribution::gamma}, DType::float64,
            op.output_spec("result").shape, as_dense(context, alpha, DType::float64));
  deliver(op, "result", beta.defined() ? Steps(op)("divide", {numbers, beta}) : numbers);
}

DECLARE_OP(random_poisson)
    .doc("Draws counts from Poisson distributions.")
    .input("rate", "The distributions' means. A negative one gives NaN, or 0 as an integer.")
    .attr("shape", IntList{}, kDrawsDoc)
    .attribute_input("shape");

DECLARE_TYPES(random_poisson) {
  types.allow("rate", kNumbers);
  declare_result(types, kNumbers, "[shape..., the shape of rate...].");
}

DECLARE_SHAPE_FN(random_poisson) {
  set_result(op, kNumbers, op.input("rate").shape);
}

OP_IMPL(random_poisson) {
  fill_result(op, DType::float64, Distribution::poisson, 1, 0,
              as_dense(op.launch(), op.input("rate"), DType::float64));
}

}  // namespace ndops
