// attention(q, k, v, mask) = softmax(q @ transpose(k) * scale + mask) @ v

#include <cmath>
#include <utility>

#include "graph/rewrite/sketch.h"

namespace ndops::graph {
namespace {

constexpr const char* kRecognizeAttention = "recognize_attention";

/// What multiplying or dividing `operand` by `constant` comes to, if that is one finite number and
/// leaves the dtype and shape alone.
std::optional<double> factor_of(const Inspector& graph, ValueId scaled, ValueId operand,
                                ValueId constant) {
  const std::optional<double> number = graph.number(constant);
  if (!number || graph.spec(scaled) != graph.spec(operand)) return std::nullopt;
  const double factor = graph.is(scaled, "divide") ? 1 / *number : *number;
  return std::isfinite(factor) ? std::optional(factor) : std::nullopt;
}

ValueId transposed_if(Editor& graph, ValueId matrices, bool transposes) {
  Shape axes = identity(graph.rank(matrices));
  if (transposes) std::swap(axes.back(), axes[axes.size() - 2]);
  return graph.permute(matrices, axes);
}

/// What exporters put around the softmax.
enum class Softmax : uint8_t {
  plain,
  /// Before opset 13, ONNX's works on a matrix.
  flattened,
  /// PyTorch replaces the NaN of a query that sees no key by 0. Like PyTorch's own op, and unlike
  /// that spelling, `attention` still passes on a NaN that is in the query or a key.
  zeroing_nan,
};

/// `scaling` is "multiply", "divide" or empty.
Rewrite attention(std::string_view scaling, bool has_mask, Softmax form) {
  Sketch p;
  const Value query = p.any();
  const Value key = p.any();
  const Value value = p.any();
  const Value constant = scaling.empty() ? Value() : p.any();
  const Value mask = has_mask ? p.any() : Value();
  const Value products = p.op("matmul", {query, key});
  const Value scaled = scaling.empty() ? products : p.op(scaling, {products, constant});
  const auto reshaped = [&](Value x) {
    return form == Softmax::flattened ? p.op("reshape", {x}, {{"shape", 0}}) : x;
  };
  const Value masked = has_mask ? p.op("add", {scaled, mask}) : scaled;
  const Value softmax = p.op("softmax", {reshaped(masked)});
  const Value zero = form == Softmax::zeroing_nan ? p.any() : Value();
  const Value weights = zero.defined() ? p.op("select", {p.op("is_nan", {softmax}), zero, softmax})
                                       : reshaped(softmax);
  const auto scale_of = [=](const Inspector& graph, const Bound& at) {
    return scaling.empty() ? 1.0 : factor_of(graph, at[scaled], at[products], at[constant]);
  };
  return p.rewrite(
      kRecognizeAttention, p.op("matmul", {weights, value}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        const TensorSpec scores = graph.spec(at[products]);
        for (const Value operand : {query, key, value}) {
          if (graph.rank(at[operand]) < 2 || element_count(graph.shape(at[operand])) == 0) {
            return "an operand is a vector or empty";
          }
        }
        const int64_t axis = graph.node(at[softmax]).attribute<int64_t>("axis");
        const TensorSpec rows = graph.spec(at[softmax]);
        if (graph.node(at.result()).attribute<bool>("transpose_a") || rows.rank() == 0 ||
            normalize_axis(axis, rows.rank()) != rows.rank() - 1 ||
            rows.dim(-1) != scores.dim(-1)) {
          return "the softmax is not over the keys";
        }
        if (zero.defined() && graph.number(at[zero]) != 0) return "NaN is not replaced by 0";
        if (!scale_of(graph, at)) return "the scale is not one finite constant";
        if (graph.spec(at[weights]) != scores ||
            (has_mask && graph.spec(at[mask]).dtype != scores.dtype)) {
          return "the mask does not broadcast to the scores";
        }
        return {};
      },
      [=](Editor& graph, const Bound& at) {
        const Node first = graph.node(at[products]);
        const Node second = graph.node(at.result());
        return graph.op(
            "attention",
            {transposed_if(graph, at[query], first.attribute<bool>("transpose_a")),
             transposed_if(graph, at[key], !first.attribute<bool>("transpose_b")),
             transposed_if(graph, at[value], second.attribute<bool>("transpose_b")), at[mask]},
            {{"scale", scale_of(graph, at).value_or(1)}, {"zero_masked_rows", zero.defined()}});
      });
}

/// A factor of the query (port 0) or of the key (1), perhaps before a permutation, joins the scale.
Rewrite operand_scale(std::string_view scaling, size_t port, bool is_permuted) {
  Sketch p;
  const Value operand = p.any();
  const Value constant = p.any();
  const Value scaled = p.op(scaling, {operand, constant});
  const Value given = is_permuted ? p.op("permute", {scaled}) : scaled;
  const Value other = p.any();
  return p.rewrite(
      kRecognizeAttention,
      p.op("attention", {port == 0 ? given : other, port == 0 ? other : given, p.any()}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        if (factor_of(graph, at[scaled], at[operand], at[constant])) return {};
        return "the factor is not one finite constant";
      },
      [=](Editor& graph, const Bound& at) {
        Node node = graph.node(at.result());
        node.inputs[port] =
            is_permuted ? graph.op("permute", {at[operand]}, graph.node(at[given]).attributes)
                        : at[operand];
        const double factor = factor_of(graph, at[scaled], at[operand], at[constant]).value_or(1);
        return graph.add(
            *node.op, node.inputs,
            with(node.attributes, "scale", node.attribute<double>("scale") * factor))[0];
      });
}

}  // namespace

void add_attention_recognizers(Rewrites& rewrites) {
  for (const std::string_view scaling : {"multiply", "divide", ""}) {
    for (const bool variant : {false, true}) {
      for (const Softmax form : {Softmax::plain, Softmax::flattened, Softmax::zeroing_nan}) {
        rewrites.push_back(attention(scaling, variant, form));
      }
      if (scaling.empty()) continue;
      rewrites.push_back(operand_scale(scaling, 0, variant));
      rewrites.push_back(operand_scale(scaling, 1, variant));
    }
  }
}

}  // namespace ndops::graph
