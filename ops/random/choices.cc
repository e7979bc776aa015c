// Ops that choose at random among the elements of an input.

#include "core/integer_math.h"
#include "ops/random/seeded.h"
#include "ops/reduce/axes.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {
namespace {

void set_drawn_result(ShapeContext& op, const Shape& shape) {
  generator_of(op);
  op.set_output("result", op.input("x").dtype, shape);
}

Shape noise_shape(const OpArguments& op) {
  const auto& given = op.attr<IntList>("noise_shape");
  return given.empty() ? op.input("x").shape : Shape(given);
}

}  // namespace

DECLARE_OP(dropout)
    .doc(
        "Sets elements to 0 at random, and divides the others by the probability of being "
        "kept.\n\nSo the expected value of each element stays the same.")
    .input("x", "The values.")
    .required_attr<double>("keep_probability", "Above 0, and at most 1.")
    .attr("noise_shape", IntList{},
          "The shape of the choices, which broadcasts to x. None means one for each element.")
    .attribute_input("keep_probability")
    .attribute_input("noise_shape")
    .output("result", "The shape of x.")
    .composed_of({"less", "divide", "select"});

DECLARE_TYPES(dropout) {
  declare_seed(types);
  types.allow("x", kFloats).same("result", "x");
}

DECLARE_SHAPE_FN(dropout) {
  const Shape& shape = op.input("x").shape;
  const double chance = op.attr<double>("keep_probability");
  REQUIRE_TRUE(chance > 0 && chance <= 1, "keep_probability must be above 0 and at most 1, got {}",
               chance);
  element_count(noise_shape(op));
  REQUIRE_TRUE(broadcast_shapes(noise_shape(op), shape) == shape,
               "noise_shape {} must broadcast to the shape {} of x", noise_shape(op), shape);
  set_drawn_result(op, shape);
}

OP_IMPL(dropout) {
  const Steps run(op);
  const Tensor& x = op.input("x");
  const DType wide = summing_dtype(x.dtype());
  const Tensor chance = run.number(op.attr<double>("keep_probability"), wide);
  const Tensor kept =
      run("less", {drawn(op.launch(), {generator_of(op)}, wide, noise_shape(op)), chance});
  fill_through(op.launch(), op.output("result"), wide, [&](const Tensor& result) {
    run("select", {kept, run("divide", {x, chance}), run.number(0, wide)}, {}, result);
  });
}

DECLARE_OP(random_shuffle)
    .doc("Puts the slices along the first axis in a random order.")
    .input("x", "The values.")
    .output("result", "The shape of x.")
    .composed_of({"argsort", "gather"});

DECLARE_TYPES(random_shuffle) {
  declare_seed(types);
  types.allow("x", kAllDTypes).same("result", "x");
}

DECLARE_SHAPE_FN(random_shuffle) {
  set_drawn_result(op, op.input("x").shape);
}

OP_IMPL(random_shuffle) {
  const Steps run(op);
  const Tensor& x = op.input("x");
  if (x.rank() == 0) return op.output("result").copy_from(x, op.launch());
  const Tensor keys = drawn(op.launch(), {.generator = generator_of(op), .scale = 0x1p63},
                            DType::int64, {x.dim(0)});
  run("gather", {x, run("argsort", {keys})}, {}, op.output("result"));
}

DECLARE_OP(random_crop)
    .doc("Copies a block from a random place that lies wholly inside a tensor.")
    .input("x", "The values.")
    .required_attr<IntList>("size", "The block's size along each axis of x.")
    .attribute_input("size")
    .output("result", "The block.");

DECLARE_TYPES(random_crop) {
  declare_seed(types);
  types.allow("x", kAllDTypes).same("result", "x");
}

DECLARE_SHAPE_FN(random_crop) {
  const Shape& shape = op.input("x").shape;
  const Shape size(op.attr<IntList>("size"));
  const auto fits = [](int64_t part, int64_t whole) { return part >= 0 && part <= whole; };
  REQUIRE_TRUE(std::ranges::equal(size, shape, fits), "size {} does not fit the shape {} of x",
               size, shape);
  set_drawn_result(op, size);
}

OP_IMPL(random_crop) {
  const Tensor& result = op.output("result");
  Tensor part = op.input("x");
  for (int axis = 0; axis < part.rank(); ++axis) {
    const int64_t places = part.dim(axis) - result.dim(axis) + 1;
    const uint64_t start = generator_of(op).advanced(axis).block().below(places, 0);
    part = part.slice(axis, static_cast<int64_t>(start), result.dim(axis));
  }
  result.copy_from(part, op.launch());
}

DECLARE_OP(random_multinomial)
    .doc(
        "Draws classes, with replacement, by the probabilities softmax(logits).\n\n"
        "Its time grows with the samples times the classes.")
    .input("logits",
           "[batch..., classes]. Minus infinity rules a class out, and NaN wins over any number.")
    .attr("samples", 1, "How many to draw from each distribution.")
    .attribute_input("samples")
    .attr("dtype", DType::int64, kIndexDTypeDoc)
    .output("classes", "[batch..., samples].")
    .composed_of({"add", "argmax"});

DECLARE_TYPES(random_multinomial) {
  declare_seed(types);
  types.allow("logits", kNumbers).allow("classes", kIndices);
}

DECLARE_SHAPE_FN(random_multinomial) {
  Shape shape = op.input("logits").shape;
  const int64_t samples = op.attr<int64_t>("samples");
  REQUIRE_TRUE(!shape.empty() && shape.back() > 0,
               "logits must be [batch..., classes] with a class at least, got shape {}", shape);
  REQUIRE_TRUE(samples >= 0, "samples must not be negative, got {}", samples);
  generator_of(op);
  const DType dtype = index_dtype(op, shape.back());
  shape.back() = samples;
  op.set_output("classes", dtype, shape);
}

// The largest of the logits plus Gumbel noise. Unlike a running sum of exponentials, that does not
// depend on how a device rounds or in which order it adds.
OP_IMPL(random_multinomial) {
  constexpr int64_t kMostNoise = 1 << 20;
  const Steps run(op);
  const Tensor& classes = op.output("classes");
  const int64_t samples = classes.dim(-1);
  const int64_t rows = classes.size() / samples;
  const Tensor logits = op.input("logits").reshape({rows, op.input("logits").dim(-1)}, op.launch());
  const Tensor by_sample = classes.reshape({rows, samples}).permute({1, 0});
  const int64_t step = ceil_divide(kMostNoise, logits.size());
  for (int64_t first = 0; first < samples; first += step) {
    const int64_t count = std::min(step, samples - first);
    const Draw draw{generator_of(op).advanced(first * logits.size()), Distribution::gumbel};
    const Tensor scores = drawn(op.launch(), draw, DType::float64, joined({count}, logits.shape()));
    run("argmax", {run("add", {scores, logits}, {}, scores)},
        {{"axes", 2}, {"dtype", classes.dtype()}}, by_sample.slice(0, first, count));
  }
}

}  // namespace ndops
