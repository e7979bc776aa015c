// layer_norm(x) = (x - mean(x)) / sqrt(mean((x - mean(x))^2) + epsilon) * scale + bias

#include <algorithm>

#include "graph/rewrite/sketch.h"

namespace ndops::graph {
namespace {

constexpr const char* kName = "recognize_layer_norm";

/// The first axis that `mean` reduces, if it reduces all from there on and keeps them as 1.
std::optional<int64_t> first_of_last_axes(const Inspector& graph, ValueId mean) {
  const Node& node = graph.node(mean);
  const int rank = graph.rank(node.inputs[0]);
  const auto& axes = node.attribute<IntList>("axes");
  const int64_t first = rank - std::ssize(axes);
  const auto is_late = [&](int64_t axis) { return normalize_axis(axis, rank) >= first; };
  IntList distinct;
  for (const int64_t axis : axes) distinct.push_back(normalize_axis(axis, rank));
  std::ranges::sort(distinct);
  const bool fits = !axes.empty() && node.attribute<bool>("keep_dims") &&
                    std::ranges::all_of(axes, is_late) &&
                    std::ranges::adjacent_find(distinct) == distinct.end();
  return fits ? std::optional(first) : std::nullopt;
}

Rewrite normalization(bool uses_squared_difference, bool uses_rsqrt) {
  Sketch p;
  const Value x = p.any();
  const Value epsilon = p.any();
  const Value mean = p.op("reduce_mean", {x});
  const Value centred = p.op("subtract", {x, mean});
  const Value squares =
      uses_squared_difference ? p.op("squared_difference", {x, mean}) : p.op("square", {centred});
  const Value variance = p.op("reduce_mean", {squares});
  const Value raised = p.op("add", {variance, epsilon});
  return p.rewrite(
      kName,
      uses_rsqrt ? p.op("multiply", {centred, p.op("rsqrt", {raised})})
                 : p.op("divide", {centred, p.op("sqrt", {raised})}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        const std::optional<int64_t> axis = first_of_last_axes(graph, at[mean]);
        if (!axis || axis != first_of_last_axes(graph, at[variance])) {
          return "the means are not both over the same last axes";
        }
        if (!(graph.number(at[epsilon]).value_or(-1) >= 0) ||
            graph.spec(at.result()) != graph.spec(at[x])) {
          return "epsilon is not one constant of at least 0";
        }
        return {};
      },
      [=](Editor& graph, const Bound& at) {
        return graph.op("layer_norm", {at[x]},
                        {{"axis", first_of_last_axes(graph, at[mean]).value_or(-1)},
                         {"epsilon", graph.number(at[epsilon]).value_or(0)}});
      });
}

/// The product or sum that follows becomes the norm's input at `port`.
Rewrite affine_part(std::string_view op, size_t port) {
  Sketch p;
  const Value norm = p.op("layer_norm", {p.any()});
  const Value operand = p.any();
  return p.rewrite(
      kName, p.op(op, {norm, operand}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        const Node& node = graph.node(at[norm]);
        if (node.inputs.size() > port) return "the norm has such an operand already";
        const TensorSpec x = graph.spec(at[norm]);
        const TensorSpec spec = graph.spec(at[operand]);
        const int normalised = x.rank() - normalize_axis(node.attribute<int64_t>("axis"), x.rank());
        const auto leading = std::span(spec.shape).first(std::max(spec.rank() - normalised, 0));
        if (graph.spec(at.result()) != x || spec.dtype != x.dtype ||
            element_count(Shape(leading)) != 1) {
          return "the operand varies along axes that are not normalised";
        }
        return {};
      },
      [=](Editor& graph, const Bound& at) {
        Node node = graph.node(at[norm]);
        graph.stand_for(node);
        node.inputs.resize(port, kNoValue);
        node.inputs.push_back(at[operand]);
        return graph.add(*node.op, node.inputs, node.attributes)[0];
      });
}

}  // namespace

void add_layer_norm_recognizers(Rewrites& rewrites) {
  for (const bool uses_squared_difference : {false, true}) {
    rewrites.push_back(normalization(uses_squared_difference, false));
    rewrites.push_back(normalization(uses_squared_difference, true));
  }
  rewrites.push_back(affine_part("multiply", 1));
  rewrites.push_back(affine_part("add", 2));
}

}  // namespace ndops::graph
