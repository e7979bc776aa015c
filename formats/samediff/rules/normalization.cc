// Normalisations, softmax and attention.

#include <algorithm>

#include "formats/samediff/node.h"

namespace ndops::samediff {
namespace {

/// The first two arguments say whether a scale and an offset follow the mean and the variance.
void batch_norm(Node& node) {
  if (node.int_args(2).size() > 1) unsupported("more than one axis is not supported");
  int next = 3;
  const Value scale = node.int_arg(0) != 0 ? node.input(next++) : Value();
  const Value offset = node.int_arg(1) != 0 ? node.input(next) : Value();
  node.emit("batch_norm", {node.input(0), node.input(1), node.input(2), scale, offset},
            {{"axis", node.int_arg(2, -1)}, {"epsilon", node.float_arg(0)}});
}

/// Elements that all agree become zeros.
Value standardized(const Node& node, Value axes) {
  const Value x = node.float_input(0);
  const Attributes keep{{"keep_dims", true}};
  const Value centered = node.op("subtract", {x, node.op("reduce_mean", {x, axes}, keep)});
  return node.op("divide_no_nan", {centered, node.op("reduce_stdev", {x, axes}, keep)});
}

/// As many ones as x has axes beyond `others`. Its rank may not be known until a run.
Value ones_for_axes(const Node& node, Value x, int others) {
  return node.op("ones_as", {node.op("shape_of", {x}, {{"begin", others}})});
}

/// The gain and the bias lie along the channels, whichever axes are normalised.
void layer_norm(Node& node) {
  const auto along_channels = [&](Value vector) {
    if (!node.bool_arg(0, true)) return vector;
    const Value shape =
        node.op("concat", {node.integers({-1}), ones_for_axes(node, node.input(0), 2)});
    return node.op("reshape", {vector, shape});
  };
  Value y = standardized(node, node.integers(node.int_args()));
  y = node.op("multiply", {y, along_channels(node.input(1))});
  node.set_output(node.input_count() > 2 ? node.op("add", {y, along_channels(node.input(2))}) : y);
}

void local_response_norm(Node& node) {
  node.emit("lrn", {node.input(0)},
            {{"size", checked_add(checked_multiply(node.int_arg(0), 2), 1)},
             {"bias", node.float_arg(0)},
             {"alpha", node.float_arg(1)},
             {"beta", node.float_arg(2)}});
}

Rules::Rule clipping(std::string_view op) {
  return [rule = direct(op, {"axes...", "limit"})](Node& node) {
    node.replace_input(0, node.float_input(0));
    rule(node);
  };
}

/// It uses the batch's moments if its second argument says that it trains.
void fused_batch_norm(Node& node) {
  Values inputs{node.float_input(0), node.input(1), node.input(2)};
  if (node.int_arg(1) == 0) inputs.insert(inputs.end(), {node.input(3), node.input(4)});
  node.emit("fused_batch_norm", inputs,
            {{"axis", node.int_arg(0) != 0 ? 1 : -1},
             {"epsilon", std::max(node.float_arg(0, 1e-3), 1.001e-5)}});
}

/// The second argument says whether the weights are an output too.
Rules::Rule attention(std::string_view op) {
  return [op](Node& node) {
    Values results = node.ops(op, node.inputs(), {{"scaled", node.int_arg(0) != 0}});
    results.resize(node.int_arg(1, 0) != 0 ? 2 : 1);
    node.set_outputs(results);
  };
}

const Rules::Registration kNormalizationRules{
    {"batchnorm", batch_norm},
    {"clip_by_global_norm", direct("clip_by_global_norm", {.floats = "limit"})},
    {"clipbyavgnorm", clipping("clip_by_average_norm")},
    {"clipbynorm", clipping("clip_by_norm")},
    {"dot_product_attention", attention("dot_product_attention")},
    {"fused_batch_norm", fused_batch_norm},
    {"layer_norm", layer_norm},
    {"log_softmax", direct("log_softmax", {"axis"})},
    {"lrn", local_response_norm},
    {"multi_head_dot_product_attention", attention("multi_head_dot_product_attention")},
    {"softmax", direct("softmax", {"axis"})},
    {"standardize",
     [](Node& node) { node.set_output(standardized(node, node.input_or_int_args(1))); }},
};

}  // namespace
}  // namespace ndops::samediff
