// Reductions, running totals, TopK and the losses.

#include <limits>

#include "formats/onnx/axes.h"
#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

Value reduced(Node& node, std::string_view op, Value x) {
  return node.op(op, {x, node.input_or_attr(1, "axes")},
                 {{"keep_dims", node.bool_attr("keepdims", true)},
                  {"all_if_no_axes", !node.bool_attr("noop_with_empty_axes", false)}});
}

Rules::Rule reduction(std::string op) {
  return [op = std::move(op)](Node& node) { node.set_output(reduced(node, op, node.input(0))); };
}

/// For a result that is no whole number: integers pass through float64. `then` is an op, or empty.
Rules::Rule float_reduction(std::string op, std::string then = {}) {
  return [op = std::move(op), then = std::move(then)](Node& node) {
    const DType dtype = node.dtype(node.input(0));
    const Value result = reduced(
        node, op, node.cast(node.input(0), kFloats.contains(dtype) ? dtype : DType::float64));
    node.set_output(node.cast(then.empty() ? result : node.op(then, {result}), dtype));
  };
}

Rules::Rule index_reduction(std::string op) {
  return [op = std::move(op)](Node& node) {
    node.set_output(node.op(op, {node.input(0)},
                            {{"axes", IntList{node.int_attr("axis", 0)}},
                             {"keep_dims", node.bool_attr("keepdims", true)},
                             {"last", node.bool_attr("select_last_index", false)}}));
  };
}

Value pooled(Node& node, std::string_view op, Value x) {
  return node.op(op, {x, axes_from(node, node.input(0), 2)},
                 {{"keep_dims", true}, {"all_if_no_axes", false}});
}

Rules::Rule global_pool(std::string op) {
  return [op = std::move(op)](Node& node) { node.set_output(pooled(node, op, node.input(0))); };
}

void global_lp_pool(Node& node) {
  const Value x = node.input(0);
  const int64_t p = node.int_attr("p", 2);
  REQUIRE_TRUE(p > 0, "p must be positive, got {}", p);
  if (p <= 2) return node.set_output(pooled(node, p == 1 ? "reduce_norm1" : "reduce_norm2", x));
  const auto power = [&](Value base, double exponent) {
    return node.op("pow", {base, node.scalar_like(exponent, x)});
  };
  const auto exponent = static_cast<double>(p);
  node.set_output(power(pooled(node, "reduce_norm1", power(x, exponent)), 1 / exponent));
}

/// ONNX gives single numbers as tensors of rank 0 or 1.
Value as_scalar(Node& node, Value number) {
  REQUIRE_TRUE(number.defined(), "input 1 is missing");
  return node.op("reshape", {number}, {{"shape", IntList{}}});
}

Rules::Rule cumulative(std::string op) {
  return [op = std::move(op)](Node& node) {
    node.set_output(node.op(op, {node.input(0), as_scalar(node, node.input(1))},
                            {{"exclusive", node.bool_attr("exclusive", false)},
                             {"reverse", node.bool_attr("reverse", false)}}));
  };
}

void top_k(Node& node) {
  node.ignore_attr("sorted");  // Sorted is one of the orders that 0 allows.
  node.set_outputs(node.ops(
      "top_k", {node.input(0), as_scalar(node, node.input_or_attr(1, "k"))},
      {{"axis", node.int_attr("axis", -1)}, {"largest", node.bool_attr("largest", true)}}));
}

void likelihood_loss(Node& node, Value scores) {
  node.set_output(node.op(
      "nll_loss", {scores, node.input(1), node.optional_input(2)},
      {{"reduction", node.string_attr("reduction", "mean")},
       {"ignored_label", node.int_attr("ignore_index", std::numeric_limits<int64_t>::min())}}));
}

void cross_entropy_loss(Node& node) {
  const Value scores = node.op("log_softmax", {node.input(0)}, {{"axis", 1}});
  likelihood_loss(node, scores);
  node.set_output(1, scores);
}

const Rules::Registration kReduceRules{
    {"ArgMax", index_reduction("argmax")},
    {"ArgMin", index_reduction("argmin")},
    {"CumProd", cumulative("cumprod")},
    {"CumSum", cumulative("cumsum")},
    {"GlobalAveragePool", global_pool("reduce_mean")},
    {"GlobalLpPool", global_lp_pool},
    {"GlobalMaxPool", global_pool("reduce_max")},
    {"NegativeLogLikelihoodLoss", [](Node& node) { likelihood_loss(node, node.input(0)); }},
    {"ReduceL1", reduction("reduce_norm1")},
    {"ReduceL2", float_reduction("reduce_norm2")},
    {"ReduceLogSum", float_reduction("reduce_sum", "log")},
    {"ReduceLogSumExp", float_reduction("reduce_logsumexp")},
    {"ReduceMax", reduction("reduce_max")},
    {"ReduceMean", reduction("reduce_mean")},
    {"ReduceMin", reduction("reduce_min")},
    {"ReduceProd", reduction("reduce_prod")},
    {"ReduceSum", reduction("reduce_sum")},
    {"ReduceSumSquare", reduction("reduce_sqnorm")},
    {"SoftmaxCrossEntropyLoss", cross_entropy_loss},
    {"TopK", top_k},
};

}  // namespace
}  // namespace ndops::onnx
