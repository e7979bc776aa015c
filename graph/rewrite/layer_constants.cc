// Constants for each channel that follow a layer, and that its weights and bias can take in.

#include <algorithm>
#include <cmath>

#include "graph/rewrite/batch_norm.h"
#include "graph/rewrite/layer_copy.h"
#include "graph/rewrite/sketch.h"

namespace ndops::graph {
namespace {

/// Whether `y` can take a constant for each channel into its bias, and if `scales`, its weights.
Refusal refuse_folding(const Inspector& graph, ValueId y, bool scales) {
  const Node& layer = graph.node(y);
  if (is_activated(layer)) return "the layer ends in an activation";
  if (layer.input(kBias) != kNoValue && !graph.is_constant(layer.inputs[kBias])) {
    return "the bias is not constant";
  }
  if (!scales) return {};
  if (layer.input(kResidual) != kNoValue) return "the residual would have to be scaled too";
  if (!graph.is_constant(layer.inputs[kWeights])) return "the weights are not constant";
  if (size_of(graph.spec(y).dtype) < 4) return "scaled 16-bit weights could overflow or vanish";
  return {};
}

Refusal refuse_operand(const Inspector& graph, ValueId operand, ValueId y, ValueId result) {
  if (!graph.is_constant(operand)) return "the other operand is not constant";
  const TensorSpec spec = graph.spec(operand);
  if (graph.spec(result) != graph.spec(y) || spec.dtype != graph.spec(y).dtype ||
      (spec.rank() > 0 && element_count(spec.shape) != spec.dim(-1))) {
    return "the constant is not one number for each channel";
  }
  return {};
}

template <class Test>
bool all_numbers(const Inspector& graph, ValueId id, const Test& test) {
  const std::optional<FloatList> numbers = graph.numbers(id);
  return numbers && std::ranges::all_of(*numbers, test);
}

bool is_finite(double number) {
  return std::isfinite(number);
}

/// (w x + b) * k = (w k) x + b k, and likewise for division.
Rewrite fold_scale(std::string_view layer, std::string_view op) {
  Sketch p;
  const Value y = p.op(layer, {p.any(), p.any()});
  const Value factors = p.any();
  return p.rewrite(
      "fold_scale", p.op(op, {y, factors}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        if (Refusal why = refuse_operand(graph, at[factors], at[y], at.result())) return why;
        const auto is_safe = [&](double k) { return is_finite(op == "divide" ? 1 / k : k); };
        if (!all_numbers(graph, at[factors], is_safe)) return "the weights would not stay finite";
        return refuse_folding(graph, at[y], true);
      },
      [=](Editor& graph, const Bound& at) {
        LayerCopy fused(graph, at[y]);
        fused.scale(op, at[factors]);
        return fused.add();
      });
}

/// (w x + b) + c = w x + (b + c), likewise for subtraction, and c - (w x + b) = -w x + (c - b).
Rewrite fold_bias(std::string_view layer, std::string_view op, bool negates) {
  Sketch p;
  const Value y = p.op(layer, {p.any(), p.any()});
  const Value amounts = p.any();
  return p.rewrite(
      "fold_bias", negates ? p.op(op, {amounts, y}) : p.op(op, {y, amounts}),
      [=](const Inspector& graph, const Bound& at) {
        const Refusal why = refuse_operand(graph, at[amounts], at[y], at.result());
        return why ? why : refuse_folding(graph, at[y], negates);
      },
      [=](Editor& graph, const Bound& at) {
        LayerCopy fused(graph, at[y]);
        if (negates) fused.scale("multiply", graph.scalar(-1, graph.spec(at[y]).dtype));
        fused.shift(negates ? "add" : op, at[amounts]);
        return fused.add();
      });
}

/// The same for a vector beside a dense layer of unknown shape, whose last axis the weights tell.
Rewrite fold_bias_vector(std::string_view op) {
  Sketch p;
  const Value weights = p.any();
  const Value y = p.op("dense", {p.any(), weights});
  const Value amounts = p.any();
  p.allow_unknown_shapes();
  return p.rewrite(
      "fold_bias", p.op(op, {y, amounts}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        const bool is_vector =
            graph.is_constant(at[weights]) && graph.is_constant(at[amounts]) &&
            graph.rank(at[weights]) == 2 &&
            graph.spec(at[amounts]) ==
                TensorSpec{graph.spec(at[weights]).dtype, {graph.spec(at[weights]).dim(1)}};
        if (!is_vector ||
            (op == "bias_add" && graph.node(at.result()).attribute<int64_t>("axis") != -1)) {
          return "the other operand is not one constant for each channel";
        }
        return refuse_folding(graph, at[y], false);
      },
      [=](Editor& graph, const Bound& at) {
        LayerCopy fused(graph, at[y]);
        fused.shift("add", at[amounts]);
        return fused.add();
      });
}

/// ((w x + b) - mean) * k + offset = (w k) x + ((b - mean) k + offset).
Rewrite fold_batch_norm(std::string_view layer) {
  Sketch p;
  const Value y = p.op(layer, {p.any(), p.any()});
  return p.rewrite(
      "fold_batch_norm", p.op("batch_norm", {y, p.any(), p.any()}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        const Node& norm = graph.node(at.result());
        const TensorSpec spec = graph.spec(at[y]);
        if (normalize_axis(norm.attribute<int64_t>("axis"), spec.rank()) != spec.rank() - 1) {
          return "it normalises another axis than the channels";
        }
        for (const ValueId id : std::span(norm.inputs).subspan(kMean)) {
          if (id != kNoValue &&
              (graph.spec(id).dtype != spec.dtype || !all_numbers(graph, id, is_finite))) {
            return "its statistics are not finite constants of the layer's dtype";
          }
        }
        const double epsilon = norm.attribute<double>("epsilon");
        if (!all_numbers(graph, norm.inputs[kVariance],
                         [&](double v) { return v + epsilon > 0; })) {
          return "the weights would not stay finite";
        }
        return refuse_folding(graph, at[y], true);
      },
      [=](Editor& graph, const Bound& at) {
        const Node norm = graph.node(at.result());
        LayerCopy fused(graph, at[y]);
        fused.shift("subtract", norm.inputs[kMean]);
        fused.scale("multiply", batch_norm_factors(graph, norm));
        if (norm.input(kOffset) != kNoValue) fused.shift("add", norm.inputs[kOffset]);
        return fused.add();
      });
}

}  // namespace

void add_constant_folds(Rewrites& rewrites) {
  rewrites.push_back(fold_bias_vector("add"));
  rewrites.push_back(fold_bias_vector("bias_add"));
  for (const std::string_view layer : kLayerOps) {
    rewrites.push_back(fold_batch_norm(layer));
    rewrites.push_back(fold_scale(layer, "multiply"));
    rewrites.push_back(fold_scale(layer, "divide"));
    rewrites.push_back(fold_bias(layer, "add", false));
    rewrites.push_back(fold_bias(layer, "subtract", false));
    rewrites.push_back(fold_bias(layer, "subtract", true));
  }
}

}  // namespace ndops::graph
