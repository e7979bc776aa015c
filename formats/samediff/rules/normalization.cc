// Normalisations, softmax and attention.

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

void clip_by_norm(Node& node) {
  const Value x = node.float_input(0);
  const Value limit = node.input_count() > 1 ? node.cast(node.input(1), node.dtype(x))
                                             : node.scalar_like(node.float_arg(0), x);
  const Value norm = node.op("reduce_norm2", {x}, {{"axes", node.int_args()}, {"keep_dims", true}});
  node.emit("multiply", {x, node.op("divide", {limit, node.op("maximum", {norm, limit})})});
}

/// libnd4j has the features before the time: [batch, heads..., features, time]. The mask is
/// [batch, time]. Gives the result and the weights.
Values attend(const Node& node, const Values& operands, Value mask) {
  Value scores = node.op("matmul", {operands[1], operands[0]}, {{"transpose_a", true}});
  if (node.int_arg(0) != 0) {
    const Value depth = node.op("size_at", {operands[1]}, {{"axis", -2}});
    scores = node.op("divide", {scores, node.op("sqrt", {node.cast(depth, node.dtype(scores))})});
  }
  if (mask.defined()) {
    const Value shape = node.op("concat", {node.op("shape_of", {mask}, {{"end", 1}}),
                                           ones_for_axes(node, scores, 3), node.integers({-1, 1})});
    mask = node.op("reshape", {node.cast(mask, node.dtype(scores)), shape});
    const Value hidden = node.op("subtract", {mask, node.scalar_like(1, mask)});
    scores = node.op("add", {scores, node.op("multiply", {hidden, node.scalar_like(1e9, mask)})});
  }
  const Value weights = node.op("softmax", {scores}, {{"axis", -2}});
  return {node.op("matmul", {operands[2], weights}), weights};
}

void set_attention_outputs(Node& node, Values results) {
  results.resize(node.int_arg(1, 0) != 0 ? 2 : 1);
  node.set_outputs(results);
}

void attention(Node& node) {
  const Values operands{node.input(0), node.input(1), node.input(2)};
  set_attention_outputs(node, attend(node, operands, node.optional_input(3)));
}

/// The queries, keys and values, their three projections, the result's, and perhaps a mask.
void multi_head_attention(Node& node) {
  Values projected;
  for (int k = 0; k < 3; ++k) {
    const Value for_each_head = node.op("expand_dims", {node.input(k)}, {{"axes", 1}});
    projected.push_back(node.op("matmul", {node.input(k + 3), for_each_head}));
  }
  Values results = attend(node, projected, node.optional_input(7));
  const Value shape =
      node.op("concat", {node.op("shape_of", {results[0]}, {{"end", 1}}), node.integers({-1}),
                         node.op("shape_of", {results[0]}, {{"begin", 3}})});
  results[0] = node.op("matmul", {node.input(6), node.op("reshape", {results[0], shape})},
                       {{"transpose_a", true}});
  set_attention_outputs(node, results);
}

const Rules::Registration kRules{
    {"batchnorm", batch_norm},
    {"clipbynorm", clip_by_norm},
    {"dot_product_attention", attention},
    {"layer_norm", layer_norm},
    {"log_softmax", direct("log_softmax", {"axis"})},
    {"lrn", local_response_norm},
    {"multi_head_dot_product_attention", multi_head_attention},
    {"softmax", direct("softmax", {"axis"})},
    {"standardize",
     [](Node& node) { node.set_output(standardized(node, node.input_or_int_args(1))); }},
};

}  // namespace
}  // namespace ndops::samediff
