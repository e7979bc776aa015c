// Losses that are weighted element by element or sample by sample, and then reduced.

#include <numbers>

#include "ops/reduce/axes.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {

enum class WeightedReduction : uint8_t { none, sum, weighted_mean, nonzero_mean };

template <>
struct Choices<WeightedReduction> {
  static constexpr std::string_view kName = "WeightedReduction";
  static constexpr std::array kValues{"none", "sum", "weighted_mean", "nonzero_mean"};
};

namespace {

/// Arithmetic in the dtype in which the predictions are summed.
struct Terms {
  explicit Terms(const OpContext& op, std::string_view predicted = "predictions")
      : run(op),
        predictions(widened(op.launch(), op.input(predicted))),
        labels(as_dtype(op.launch(), op.input("labels"), predictions.dtype())) {}

  Tensor number(double value) const { return run.number(value, predictions.dtype()); }
  Tensor add(const Tensor& a, const Tensor& b) const { return run("add", {a, b}); }
  Tensor subtract(const Tensor& a, const Tensor& b) const { return run("subtract", {a, b}); }
  Tensor multiply(const Tensor& a, const Tensor& b) const { return run("multiply", {a, b}); }
  Tensor error() const { return subtract(predictions, labels); }
  /// Moved towards an even spread over the classes.
  Tensor smoothed_labels(double smoothing, int64_t classes) const {
    return add(multiply(labels, number(1 - smoothing)), number(smoothing / classes));
  }

  Steps run;
  Tensor predictions;
  Tensor labels;
};

/// `shape` is that of the losses before they are reduced.
void set_loss(ShapeContext& op, const Shape& shape) {
  const TensorSpec& predictions = op.input("predictions");
  require_input_broadcasts(op, "labels", predictions.shape);
  require_input_broadcasts(op, "weights", shape);
  const bool reduces = op.attr<WeightedReduction>("reduction") != WeightedReduction::none;
  op.set_output("loss", predictions.dtype, reduces ? Shape() : shape);
}

OpBuilder weighted_loss(std::string_view name, std::string_view predictions,
                        std::string_view losses = "The shape of predictions") {
  OpBuilder builder(name);
  uses_index_helpers(builder)
      .family("loss")
      .input("predictions", predictions)
      .input("weights", "The factors of the losses, to whose shape they broadcast, such as 1.")
      .input("labels", "The true values, which broadcast to predictions.")
      .attr("reduction", WeightedReduction::nonzero_mean,
            "A mean divides the sum by that of the weights, or by how many of them are not 0. If "
            "that is 0, so is the mean.")
      .output("loss", fmt::format("{} without a reduction, and else a scalar.", losses))
      .allow("predictions", kFloats)
      .allow("weights", kNumbersAndBool)
      .allow("labels", kNumbersAndBool)
      .same("loss", "predictions")
      .shape_function([](ShapeContext& op) { set_loss(op, op.input("predictions").shape); })
      .composed_of({"add", "subtract", "multiply", "divide_no_nan", "reduce_sum"});
  return builder;
}

void weigh(OpContext& op, const Terms& t, const Tensor& losses) {
  const auto reduction = op.attr<WeightedReduction>("reduction");
  const auto spread = [&](const Tensor& weights) {
    return as_dtype(op.launch(), weights, losses.dtype()).broadcast_to(losses.shape());
  };
  Tensor weights = op.input("weights");
  Tensor loss = t.multiply(losses, spread(weights));
  if (reduction != WeightedReduction::none) loss = t.run("reduce_sum", {loss});
  if (reduction == WeightedReduction::nonzero_mean) {
    weights = as_dtype(op.launch(), weights, DType::boolean);
  }
  if (reduction > WeightedReduction::sum) {
    loss = t.run("divide_no_nan", {loss, t.run("reduce_sum", {spread(weights)})});
  }
  deliver(op, "loss", loss);
}

/// Of predictions without the attribute axis, or with 1 for it.
Shape without_axis(const OpArguments& op, bool keep_dims) {
  const Shape& shape = op.input("predictions").shape;
  const int axis = normalize_axis(op.attr<int64_t>("axis"), shape.size());
  return reduced_shape(shape, AxisSet().set(axis), keep_dims);
}

constexpr std::string_view kEstimates = "The estimates.";
constexpr std::string_view kLogits = "The logits.";
constexpr std::string_view kSmoothingDoc =
    "The share of the labels that is spread evenly over the classes.";

}  // namespace

/// Stands for DECLARE_OP, DECLARE_TYPES and DECLARE_SHAPE_FN.
#define DECLARE_LOSS(name, ...) static OpBuilder ndops_op_##name = weighted_loss(#name, __VA_ARGS__)

DECLARE_LOSS(absolute_difference_loss, kEstimates)
    .doc("Weighs and reduces |predictions - labels|.")
    .composed_of({"abs"});
OP_IMPL(absolute_difference_loss) {
  const Terms t(op);
  weigh(op, t, t.run("abs", {t.error()}));
}

DECLARE_LOSS(mean_squared_error_loss, kEstimates)
    .alias("mean_sqerr_loss")
    .doc("Weighs and reduces (predictions - labels)^2.")
    .composed_of({"square"});
OP_IMPL(mean_squared_error_loss) {
  const Terms t(op);
  weigh(op, t, t.run("square", {t.error()}));
}

DECLARE_LOSS(huber_loss, kEstimates)
    .doc("Weighs and reduces half the squared error up to delta, which goes on straight beyond.")
    .attr("delta", 1.0, "The magnitude of the error at which the loss turns straight.")
    .composed_of({"abs", "minimum"});
OP_IMPL(huber_loss) {
  const Terms t(op);
  const Tensor error = t.run("abs", {t.error()});
  const Tensor capped = t.run("minimum", {error, t.number(op.attr<double>("delta"))});
  weigh(op, t, t.multiply(capped, t.subtract(error, t.multiply(capped, t.number(0.5)))));
}

DECLARE_LOSS(log_loss, "Probabilities.")
    .doc("Weighs and reduces -labels log(predictions) - (1 - labels) log(1 - predictions).")
    .attr("epsilon", 1e-7, "Added inside each logarithm.")
    .composed_of({"log", "neg"});
OP_IMPL(log_loss) {
  const Terms t(op);
  const Tensor one = t.number(1);
  const auto term = [&](const Tensor& label, const Tensor& chance) {
    return t.multiply(label, t.run("log", {t.add(chance, t.number(op.attr<double>("epsilon")))}));
  };
  const Tensor opposite = term(t.subtract(one, t.labels), t.subtract(one, t.predictions));
  weigh(op, t, t.run("neg", {t.add(term(t.labels, t.predictions), opposite)}));
}

DECLARE_LOSS(hinge_loss, kLogits)
    .doc("Weighs and reduces max(0, 1 - (2 labels - 1) predictions), for labels of 0 and 1.")
    .composed_of({"relu"});
OP_IMPL(hinge_loss) {
  const Terms t(op);
  const Tensor signs = t.subtract(t.add(t.labels, t.labels), t.number(1));
  weigh(op, t, t.run("relu", {t.subtract(t.number(1), t.multiply(signs, t.predictions))}));
}

DECLARE_LOSS(log_poisson_loss, "The logarithms of the estimated rates.")
    .doc("Weighs and reduces exp(predictions) - labels predictions.")
    .attr("full", false,
          "Whether to add Stirling's log(z!) = z log(z) - z + log(2 pi z) / 2 of each label z, "
          "which is NaN for 0.")
    .composed_of({"exp", "log"});
OP_IMPL(log_poisson_loss) {
  const Terms t(op);
  const Tensor& z = t.labels;
  Tensor losses = t.subtract(t.run("exp", {t.predictions}), t.multiply(z, t.predictions));
  if (op.attr<bool>("full")) {
    const Tensor log_2_pi_z = t.run("log", {t.multiply(z, t.number(2 * std::numbers::pi))});
    losses = t.add(losses, t.add(t.subtract(t.multiply(z, t.run("log", {z})), z),
                                 t.multiply(log_2_pi_z, t.number(0.5))));
  }
  weigh(op, t, losses);
}

DECLARE_LOSS(sigmoid_cross_entropy_loss, kLogits)
    .alias("sigm_cross_entropy_loss")
    .doc("Weighs and reduces the log_loss of sigmoid(predictions), without overflow.")
    .attr("label_smoothing", 0.0, kSmoothingDoc)
    .composed_of({"softplus"});
OP_IMPL(sigmoid_cross_entropy_loss) {
  const Terms t(op);
  const Tensor labels = t.smoothed_labels(op.attr<double>("label_smoothing"), 2);
  weigh(op, t, t.subtract(t.run("softplus", {t.predictions}), t.multiply(t.predictions, labels)));
}

DECLARE_LOSS(softmax_cross_entropy_loss, kLogits, "The shape of predictions but for the axis")
    .doc("Weighs and reduces the softmax_cross_entropy of each sample.")
    .attr("label_smoothing", 0.0, kSmoothingDoc)
    .attr("axis", -1, "The classes' axis.")
    .shape_function([](ShapeContext& op) { set_loss(op, without_axis(op, false)); })
    .composed_of({"softmax_cross_entropy"});
OP_IMPL(softmax_cross_entropy_loss) {
  const Terms t(op);
  const int64_t axis = op.attr<int64_t>("axis");
  const Tensor labels =
      t.smoothed_labels(op.attr<double>("label_smoothing"), t.predictions.dim(axis));
  weigh(op, t, t.run("softmax_cross_entropy", {t.predictions, labels}, {{"axis", axis}}));
}

DECLARE_LOSS(cosine_distance_loss, "Vectors of length 1, as the labels are.",
             "The shape of predictions with 1 for the axis")
    .doc("Weighs and reduces 1 - sum(predictions labels) along an axis.")
    .attr("axis", -1, "The axis along which the vectors lie.")
    .shape_function([](ShapeContext& op) { set_loss(op, without_axis(op, true)); });
OP_IMPL(cosine_distance_loss) {
  const Terms t(op);
  const Tensor cosines = t.run("reduce_sum", {t.multiply(t.predictions, t.labels)},
                               {{"axes", op.attr<int64_t>("axis")}, {"keep_dims", true}});
  weigh(op, t, t.subtract(t.number(1), cosines));
}

DECLARE_LOSS(mean_pairwise_squared_error_loss, "[batch, values]: the estimates.", "[batch, 1]")
    .alias("mean_pairwssqerr_loss")
    .doc(
        "Weighs and reduces twice the mean squared difference between two of a sample's "
        "errors.\n\nA sample with one value has the loss 0.")
    .composed_of({"reduce_variance"});

DECLARE_SHAPE_FN(mean_pairwise_squared_error_loss) {
  const Shape& shape = op.input("predictions").shape;
  REQUIRE_TRUE(shape.size() == 2, "predictions must be [batch, values], got shape {}", shape);
  set_loss(op, {shape[0], 1});
}

OP_IMPL(mean_pairwise_squared_error_loss) {
  const Terms t(op);
  // The mean over the pairs is twice the corrected variance.
  const Tensor variance =
      t.run("reduce_variance", {t.error()},
            {{"axes", 1}, {"keep_dims", true}, {"bias_corrected", t.predictions.dim(1) > 1}});
  weigh(op, t, t.multiply(t.number(4), variance));
}

DECLARE_OP(weighted_cross_entropy_with_logits)
    .family("loss")
    .doc(
        "Computes -positive_weight labels log(p) - (1 - labels) log(1 - p) of p = sigmoid(logits), "
        "without overflow.")
    .input("labels", "The true probabilities, which broadcast to logits.")
    .input("logits", kLogits)
    .input("positive_weight", "Broadcasts to logits, such as one number or one for each class.")
    .output("loss", "The shape of logits.")
    .composed_of({"add", "subtract", "multiply", "neg", "softplus"});

DECLARE_TYPES(weighted_cross_entropy_with_logits) {
  uses_index_helpers(types).allow("logits", kFloats).same("loss", "logits");
  types.allow("labels", kNumbersAndBool).allow("positive_weight", kNumbers);
}

DECLARE_SHAPE_FN(weighted_cross_entropy_with_logits) {
  const TensorSpec& logits = op.input("logits");
  require_input_broadcasts(op, "labels", logits.shape);
  require_input_broadcasts(op, "positive_weight", logits.shape);
  op.set_output("loss", logits.dtype, logits.shape);
}

OP_IMPL(weighted_cross_entropy_with_logits) {
  const Terms t(op, "logits");
  const Tensor if_true = t.run("softplus", {t.run("neg", {t.predictions})});
  const Tensor if_false = t.run("softplus", {t.predictions});
  deliver(op, "loss",
          t.add(t.multiply(t.multiply(t.labels, op.input("positive_weight")), if_true),
                t.multiply(t.subtract(t.number(1), t.labels), if_false)));
}

}  // namespace ndops
