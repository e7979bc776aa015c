#include <limits>

#include "ops/reduce/axes.h"
#include "ops/reduce/steps.h"

namespace ndops {

DECLARE_OP(in_top_k)
    .family("sort")
    .doc(
        "Tests that fewer than k classes score higher than the target class.\n\n"
        "It is false for a target out of range, and for a row with a score that is not finite.")
    .input("predictions", "[batch, classes].")
    .input("targets", "[batch]: a class for each row.")
    .required_attr<int64_t>("k", "The number of best classes that count.")
    .attribute_input("k")
    .output("result", "[batch].")
    .composed_of({"onehot", "select", "reduce_max", "greater", "cast", "reduce_sum", "less",
                  "is_finite", "reduce_all", "boolean_and"});

DECLARE_TYPES(in_top_k) {
  types.allow("predictions", kFloats).allow("targets", kIndices).allow("result", {DType::boolean});
}

DECLARE_SHAPE_FN(in_top_k) {
  const TensorSpec& predictions = op.input("predictions");
  const Shape& targets = op.input("targets").shape;
  REQUIRE_TRUE(predictions.rank() == 2 && targets == Shape{predictions.dim(0)},
               "predictions must be [batch, classes] and targets [batch], got the shapes {} and {}",
               predictions.shape, targets);
  op.set_output("result", DType::boolean, targets);
}

OP_IMPL(in_top_k) {
  const Steps run(op);
  const Tensor& scores = op.input("predictions");
  const Attributes by_row{{"axes", 1}, {"keep_dims", true}};
  const Tensor is_target =
      run("onehot", {op.input("targets")}, {{"depth", scores.dim(1)}, {"dtype", DType::boolean}});
  const Tensor nothing = run.number(-std::numeric_limits<double>::infinity(), scores.dtype());
  const Tensor own = run("reduce_max", {run("select", {is_target, scores, nothing})}, by_row);
  const Tensor ahead = run("cast", {run("greater", {scores, own})}, {{"dtype", DType::int64}});
  const Tensor is_near =
      run("less", {run("reduce_sum", {ahead}, by_row), run.integer(op.attr<int64_t>("k"))});
  const Tensor is_sound =
      run("boolean_and",
          {run("reduce_all", {run("is_finite", {scores})}, by_row), run("is_finite", {own})});
  run("boolean_and", {is_near, is_sound}, {}, op.output("result").reshape(own.shape()));
}

}  // namespace ndops
