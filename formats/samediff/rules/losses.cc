// Losses. Most take the predictions, the weights and the labels, and a mode of reduction.

#include <numbers>

#include "formats/samediff/node.h"

namespace ndops::samediff {
namespace {

enum Mode : uint8_t { kNone, kSum, kOverWeights, kOverNonzeroWeights };

/// Arithmetic in the dtype of the predictions.
struct Terms {
  explicit Terms(const Node& source)
      : node(source),
        predictions(source.float_input(0)),
        labels(source.cast(source.input(2), source.dtype(predictions))) {}

  Value number(double value) const { return node.scalar_like(value, predictions); }
  Value add(Value a, Value b) const { return node.op("add", {a, b}); }
  Value subtract(Value a, Value b) const { return node.op("subtract", {a, b}); }
  Value multiply(Value a, Value b) const { return node.op("multiply", {a, b}); }
  Value error() const { return subtract(predictions, labels); }
  /// Moved towards an even spread over the classes, by the first float argument.
  Value smoothed_labels(Value classes) const {
    const double smoothing = node.float_arg(0, 0);
    return add(multiply(labels, number(1 - smoothing)),
               node.op("divide", {number(smoothing), classes}));
  }

  const Node& node;
  Value predictions;
  Value labels;
};

Rules::Rule weighted(Value (*losses_of)(const Terms&)) {
  return [losses_of](Node& node) {
    const int64_t mode = node.int_arg(0);
    if (mode < kNone || mode > kOverNonzeroWeights) unsupported("the mode {} is unknown", mode);
    const Terms terms(node);
    const Value losses = losses_of(terms);
    Value weights = node.cast(node.input(1), node.dtype(losses));
    if (node.known_rank(losses) == 1) weights = node.op("reshape", {weights}, {{"shape", -1}});
    weights = node.op("broadcast_to", {weights, node.op("shape_of", {losses})});
    const Value each = terms.multiply(losses, weights);
    if (mode == kNone) return node.set_output(each);
    const Value sum = node.op("reduce_sum", {each});
    if (mode == kSum) return node.set_output(sum);
    if (mode == kOverNonzeroWeights) {
      weights = node.cast(node.cast(weights, DType::boolean), node.dtype(losses));
    }
    node.emit("divide_no_nan", {sum, node.op("reduce_sum", {weights})});
  };
}

Value absolute_error(const Terms& t) {
  return t.node.op("abs", {t.error()});
}

Value squared_error(const Terms& t) {
  return t.node.op("square", {t.error()});
}

/// With q = min(|error|, delta), it is q (|error| - q / 2).
Value huber(const Terms& t) {
  const Value error = absolute_error(t);
  const Value q = t.node.op("minimum", {error, t.number(t.node.float_arg(0))});
  return t.multiply(q, t.subtract(error, t.multiply(q, t.number(0.5))));
}

Value log_loss(const Terms& t) {
  const auto term = [&](Value label, Value probability) {
    return t.multiply(label, t.node.op("log", {t.add(probability, t.number(t.node.float_arg(0)))}));
  };
  const Value one = t.number(1);
  return t.node.op("neg", {t.add(term(t.labels, t.predictions),
                                 term(t.subtract(one, t.labels), t.subtract(one, t.predictions)))});
}

Value hinge(const Terms& t) {
  const Value signs = t.subtract(t.add(t.labels, t.labels), t.number(1));
  return t.node.op("relu", {t.subtract(t.number(1), t.multiply(signs, t.predictions))});
}

Value cosine_distance(const Terms& t) {
  return t.subtract(t.number(1), t.node.op("reduce_sum", {t.multiply(t.predictions, t.labels)},
                                           {{"axes", t.node.int_arg(1)}, {"keep_dims", true}}));
}

/// Twice the mean squared difference between a sample's errors, which is four times their variance.
Value pairwise_squared_error(const Terms& t) {
  if (t.node.required_rank(t.predictions, "the predictions") != 2) {
    unsupported("only a matrix of predictions is supported");
  }
  const Attributes over_rows{{"axes", 1}, {"keep_dims", true}, {"bias_corrected", true}};
  return t.multiply(t.number(4), t.node.op("reduce_variance", {t.error()}, over_rows));
}

/// The full loss adds Stirling's log(z!) = z log z - z + log(2 pi z) / 2 of each label z.
Value log_poisson(const Terms& t) {
  const Value z = t.labels;
  const Value loss = t.subtract(t.node.op("exp", {t.predictions}), t.multiply(z, t.predictions));
  if (t.node.int_arg(1, 0) == 0) return loss;
  const Value log_2_pi_z = t.node.op("log", {t.multiply(z, t.number(2 * std::numbers::pi))});
  return t.add(loss, t.add(t.subtract(t.multiply(z, t.node.op("log", {z})), z),
                           t.multiply(log_2_pi_z, t.number(0.5))));
}

Value sigmoid_cross_entropy(const Terms& t) {
  return t.subtract(t.node.op("softplus", {t.predictions}),
                    t.multiply(t.predictions, t.smoothed_labels(t.number(2))));
}

Value softmax_cross_entropy(const Terms& t) {
  const Value classes = t.node.op("size_at", {t.labels}, {{"axis", 1}});
  return t.node.op(
      "softmax_cross_entropy",
      {t.predictions, t.smoothed_labels(t.node.cast(classes, t.node.dtype(t.labels)))});
}

/// Unless they are reduced, the losses of a matrix are a column.
void softmax_cross_entropy_loss(Node& node) {
  weighted(softmax_cross_entropy)(node);
  if (node.int_arg(0) == kNone && node.required_rank(node.input(0), "the logits") == 2) {
    node.emit("expand_dims", node.result().outputs, {{"axes", 1}});
  }
}

const Rules::Registration kRules{
    {"absolute_difference_loss", weighted(absolute_error)},
    {"cosine_distance_loss", weighted(cosine_distance)},
    {"hinge_loss", weighted(hinge)},
    {"huber_loss", weighted(huber)},
    {"l2_loss", direct("l2_loss")},
    {"log_loss", weighted(log_loss)},
    {"log_poisson_loss", weighted(log_poisson)},
    {"mean_pairwssqerr_loss", weighted(pairwise_squared_error)},
    {"mean_sqerr_loss", weighted(squared_error)},
    {"sigm_cross_entropy_loss", weighted(sigmoid_cross_entropy)},
    {"softmax_cross_entropy_loss", softmax_cross_entropy_loss},
    {"softmax_cross_entropy_loss_with_logits", direct("softmax_cross_entropy", {"axis"})},
    {"sparse_softmax_cross_entropy_loss_with_logits", direct("sparse_softmax_cross_entropy")},
};

}  // namespace
}  // namespace ndops::samediff
