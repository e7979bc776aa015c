// Losses. Most take the predictions, the weights and the labels, and a mode of reduction.

#include "formats/samediff/node.h"

namespace ndops::samediff {
namespace {

Rules::Rule weighted(std::string_view op, Positions positions = {"reduction"}) {
  return [rule = direct(op, std::move(positions))](Node& node) {
    node.replace_input(0, node.float_input(0));
    rule(node);
  };
}

/// The losses of a matrix, and so their weights, are a column. Smoothing counts the classes along
/// the second axis, whatever the rank.
void softmax_cross_entropy_loss(Node& node) {
  const Value logits = node.float_input(0);
  const Value labels = node.cast(node.input(2), node.dtype(logits));
  const auto number = [&](double value) { return node.scalar_like(value, logits); };
  const double smoothing = node.float_arg(0, 0);
  const Value classes = node.cast(node.op("size_at", {labels}, {{"axis", 1}}), node.dtype(logits));
  node.replace_input(2, node.op("add", {node.op("multiply", {labels, number(1 - smoothing)}),
                                        node.op("divide", {number(smoothing), classes})}));
  const bool is_matrix = node.known_rank(logits) == 2;
  if (is_matrix) node.replace_input(1, node.op("reshape", {node.input(1)}, {{"shape", -1}}));
  weighted("softmax_cross_entropy_loss")(node);
  if (node.int_arg(0) == 0 && node.required_rank(logits, "the logits") == 2) {
    node.emit("expand_dims", node.result().outputs, {{"axes", 1}});
  }
}

const Rules::Registration kLossesRules{
    {"absolute_difference_loss", weighted("absolute_difference_loss")},
    {"cosine_distance_loss", weighted("cosine_distance_loss", {"reduction axis"})},
    {"hinge_loss", weighted("hinge_loss")},
    {"huber_loss", weighted("huber_loss", {"reduction", "delta"})},
    {"l2_loss", direct("l2_loss")},
    {"log_loss", weighted("log_loss", {"reduction", "epsilon"})},
    {"log_poisson_loss", weighted("log_poisson_loss", {"reduction full"})},
    {"mean_pairwssqerr_loss", weighted("mean_pairwise_squared_error_loss")},
    {"mean_sqerr_loss", weighted("mean_squared_error_loss")},
    {"sigm_cross_entropy_loss",
     weighted("sigmoid_cross_entropy_loss", {"reduction", "label_smoothing"})},
    {"softmax_cross_entropy_loss", softmax_cross_entropy_loss},
    {"softmax_cross_entropy_loss_with_logits", direct("softmax_cross_entropy", {"axis"})},
    {"sparse_softmax_cross_entropy_loss_with_logits", direct("sparse_softmax_cross_entropy")},
    {"weighted_cross_entropy_with_logits", direct("weighted_cross_entropy_with_logits")},
};

}  // namespace
}  // namespace ndops::samediff
