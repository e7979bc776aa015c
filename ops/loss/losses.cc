#include "ops/index/indices.h"
#include "ops/reduce/fold_axes.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {

enum class LossReduction : uint8_t { none, sum, mean };

template <>
struct Choices<LossReduction> {
  static constexpr std::string_view kName = "LossReduction";
  static constexpr std::array kValues{"none", "sum", "mean"};
};

namespace {

/// The input in the dtype in which it is summed.
Tensor widened_input(const OpContext& op, std::string_view name) {
  return as_dense(op.launch(), op.input(name), folding_dtype(op.input(name).dtype()));
}

void require_class_of_each(const OpArguments& op, std::string_view scores, int64_t axis) {
  const Shape& shape = op.input(scores).shape;
  const Shape wanted =
      reduced_shape(shape, AxisSet().set(normalize_axis(axis, shape.size())), false);
  REQUIRE_TRUE(op.input("labels").shape == wanted,
               "labels must have the shape {}, for {} of the shape {}, got {}", wanted, scores,
               shape, op.input("labels").shape);
}

/// Minus the score of each label along `axis`.
Tensor label_losses(const OpContext& op, const Tensor& scores, const Tensor& labels, int axis) {
  const Steps run(op);
  const Bounds range = bounds_of(op.launch(), labels);
  REQUIRE_TRUE(range.lowest >= 0 && range.highest < scores.dim(axis),
               "the label {} is not one of {} classes",
               range.lowest < 0 ? range.lowest : range.highest, scores.dim(axis));
  const Tensor indices =
      labels.reshape(reduced_shape(scores.shape(), AxisSet().set(axis)), op.launch());
  return run("neg", {run("gather_elements", {scores, indices}, {{"axis", axis}})})
      .reshape(labels.shape());
}

void deliver_loss(OpContext& op, const Tensor& loss) {
  const Tensor& output = op.output("loss");
  output.copy_from(as_dense(op.launch(), loss, output.dtype()), op.launch());
}

}  // namespace

static OpBuilder ndops_op_l2_loss = folding_op("l2_loss", "loss")
                                        .doc("Computes half the sum of all squares.")
                                        .input("x", "The values.")
                                        .output("loss", "A scalar.")
                                        .allow("x", kFloats)
                                        .same("loss", "x");

DECLARE_SHAPE_FN(l2_loss) {
  op.set_output("loss", op.input("x").dtype, {});
}

OP_IMPL(l2_loss) {
  const Tensor& x = op.input("x");
  if (x.size() == 0) return op.output("loss").copy_from(scalar_of(x.dtype(), 0), op.launch());
  fold_axes(op.launch(), {Fold::square_sum, 2}, x, ~AxisSet(), op.output("loss"));
}

static OpBuilder ndops_op_softmax_cross_entropy =
    folding_op("softmax_cross_entropy", "loss")
        .alias("softmax_cross_entropy_loss_with_logits")
        .doc("Computes -sum(labels * log_softmax(logits)) along the classes.")
        .input("logits", "A score for each class.")
        .input("labels", "Each class's true probability; broadcasts to logits.")
        .attr("axis", -1, "The classes' axis.")
        .output("loss", "The shape of logits without the axis.")
        .allow("logits", kFloats)
        .same("labels", "logits")
        .same("loss", "logits")
        .composed_of({"log_softmax", "multiply", "reduce_sum", "neg"});

DECLARE_SHAPE_FN(softmax_cross_entropy) {
  const TensorSpec& logits = op.input("logits");
  require_input_broadcasts(op, "labels", logits.shape);
  const int axis = normalize_axis(op.attr<int64_t>("axis"), logits.rank());
  op.set_output("loss", logits.dtype, reduced_shape(logits.shape, AxisSet().set(axis), false));
}

OP_IMPL(softmax_cross_entropy) {
  const Steps run(op);
  const int64_t axis = op.attr<int64_t>("axis");
  const Tensor terms = run("log_softmax", {widened_input(op, "logits")}, {{"axis", axis}});
  run("multiply", {terms, op.input("labels")}, {}, terms);
  deliver_loss(op, run("neg", {run("reduce_sum", {terms}, {{"axes", axis}})}));
}

static OpBuilder ndops_op_sparse_softmax_cross_entropy =
    folding_op("sparse_softmax_cross_entropy", "loss")
        .alias("sparse_softmax_cross_entropy_loss_with_logits")
        .doc("Computes -log_softmax(logits) at each true class.")
        .input("labels", "[batch...]: the true classes. One out of range is refused.")
        .input("logits", "[batch..., classes].")
        .output("loss", "[batch...].")
        .allow("labels", kIndices)
        .allow("logits", kFloats)
        .same("loss", "logits")
        .composed_of({"log_softmax", "gather_elements", "neg"});

DECLARE_SHAPE_FN(sparse_softmax_cross_entropy) {
  require_class_of_each(op, "logits", -1);
  op.set_output("loss", op.input("logits").dtype, op.input("labels").shape);
}

OP_IMPL(sparse_softmax_cross_entropy) {
  const Tensor scores = Steps(op)("log_softmax", {op.input("logits")});
  deliver_loss(op, label_losses(op, scores, op.input("labels"), scores.rank() - 1));
}

static OpBuilder ndops_op_nll_loss =
    folding_op("nll_loss", "loss")
        .doc("Computes the negative log likelihood: minus the weighted score of each true class.")
        .input("scores", "[batch, classes, ...]: logarithms of probabilities.")
        .input("labels", "[batch, ...]: the true classes. One out of range is refused.")
        .optional_input("weights", "[classes]; 1 if left out.")
        .attr("reduction", LossReduction::mean, "A mean divides by the sum of the labels' weights.")
        .attr("ignored_label", -100, "A label whose loss and weight are 0.")
        .output("loss", "The shape of labels without a reduction, and else a scalar.")
        .allow("scores", kFloats)
        .allow("labels", kIndices)
        .same("weights", "scores")
        .same("loss", "scores")
        .composed_of({"equal", "select", "gather", "gather_elements", "neg", "multiply",
                      "reduce_sum", "divide"});

DECLARE_SHAPE_FN(nll_loss) {
  const TensorSpec& scores = op.input("scores");
  require_class_of_each(op, "scores", 1);
  REQUIRE_TRUE(!op.has_input("weights") || op.input("weights").shape == Shape{scores.dim(1)},
               "weights must have the shape [{}], got {}", scores.dim(1),
               op.input("weights").shape);
  const bool reduces = op.attr<LossReduction>("reduction") != LossReduction::none;
  op.set_output("loss", scores.dtype, reduces ? Shape() : op.input("labels").shape);
}

OP_IMPL(nll_loss) {
  const Steps run(op);
  const DType dtype = folding_dtype(op.input("scores").dtype());
  const Tensor ignored =
      run("equal", {op.input("labels"), run.integer(op.attr<int64_t>("ignored_label"))});
  const auto unless_ignored = [&](const Tensor& values) {
    return run("select", {ignored, run.number(0, values.dtype()), values});
  };
  const Tensor labels = unless_ignored(op.input("labels"));
  Tensor loss = label_losses(op, op.input("scores"), labels, 1);
  const Tensor weights = op.has_input("weights")
                             ? run("gather", {widened_input(op, "weights"), labels})
                             : run.number(1, dtype);
  loss = unless_ignored(run("multiply", {loss, weights}));
  const auto reduction = op.attr<LossReduction>("reduction");
  if (reduction != LossReduction::none) loss = run("reduce_sum", {loss});
  if (reduction == LossReduction::mean)
    loss = run("divide", {loss, run("reduce_sum", {unless_ignored(weights)})});
  deliver_loss(op, loss);
}

}  // namespace ndops
