// layer_norm(x) = (x - mean(x)) / sqrt(mean((x - mean(x))^2) + epsilon) * scale + bias

#include <algorithm>

#include "graph/rewrite/sketch.h"

namespace ndops::graph {
namespace {

constexpr const char* kRecognizeLayerNorm = "recognize_layer_norm";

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

/// Ways to write the variance, with c = x - mean.
enum class Variance : uint8_t {
  of_squares,             ///< mean(c^2)
  of_squared_difference,  ///< The same, without c.
  corrected,              ///< max(mean(c^2) - mean(c)^2, 0), where mean(c) is only rounding.
};

/// Ways to go on from v = variance + epsilon.
enum class Finish : uint8_t {
  divided,      ///< c / sqrt(v)
  multiplied,   ///< c * rsqrt(v)
  scaled,       ///< c * k, with k = rsqrt(v) * scale
  distributed,  ///< x * k + (bias - mean * k)
};

Rewrite normalization(Variance variance_form, Finish finish) {
  Sketch p;
  const Value x = p.any();
  const Value epsilon = p.any();
  const Value zero = variance_form == Variance::corrected ? p.any() : Value();
  const Value scale = finish >= Finish::scaled ? p.any() : Value();
  const Value bias = finish == Finish::distributed ? p.any() : Value();

  std::vector<Value> means;
  const auto mean_of = [&](Value value) {
    return means.emplace_back(p.op("reduce_mean", {value}));
  };
  const Value mean = mean_of(x);
  const bool squares_centred = variance_form != Variance::of_squared_difference;
  const Value centred = squares_centred || !bias.defined() ? p.op("subtract", {x, mean}) : Value();
  Value variance =
      mean_of(squares_centred ? p.op("square", {centred}) : p.op("squared_difference", {x, mean}));
  if (zero.defined()) {
    const Value correction = p.op("square", {mean_of(centred)});
    variance = p.op("maximum", {p.op("subtract", {variance, correction}), zero});
  }
  Value factor =
      p.op(finish == Finish::divided ? "sqrt" : "rsqrt", {p.op("add", {variance, epsilon})});
  if (scale.defined()) factor = p.op("multiply", {factor, scale});
  const Value result =
      bias.defined() ? p.op("add", {p.op("multiply", {x, factor}),
                                    p.op("subtract", {bias, p.op("multiply", {mean, factor})})})
                     : p.op(finish == Finish::divided ? "divide" : "multiply", {centred, factor});
  return p.rewrite(
      kRecognizeLayerNorm, result,
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        const std::optional<int64_t> axis = first_of_last_axes(graph, at[mean]);
        const auto is_alike = [&](Value other) {
          return first_of_last_axes(graph, at[other]) == axis;
        };
        if (!axis || !std::ranges::all_of(means, is_alike)) {
          return "the means are not all over the same last axes";
        }
        if (!(graph.number(at[epsilon]).value_or(-1) >= 0) ||
            graph.spec(at.result()) != graph.spec(at[x])) {
          return "epsilon is not one constant of at least 0";
        }
        if (zero.defined() && graph.number(at[zero]) != 0) return "the variance's bound is not 0";
        return {};
      },
      [=](Editor& graph, const Bound& at) {
        ValueId y = graph.op("layer_norm", {at[x]},
                             {{"axis", first_of_last_axes(graph, at[mean]).value_or(-1)},
                              {"epsilon", graph.number(at[epsilon]).value_or(0)}});
        // affine_part takes these in where they fit.
        if (scale.defined()) y = graph.op("multiply", {y, at[scale]});
        return bias.defined() ? graph.op("add", {y, at[bias]}) : y;
      });
}

/// The product or sum that follows becomes the norm's input at `port`.
Rewrite affine_part(std::string_view op, size_t port) {
  Sketch p;
  const Value norm = p.op("layer_norm", {p.any()});
  const Value operand = p.any();
  return p.rewrite(
      kRecognizeLayerNorm, p.op(op, {norm, operand}),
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
  for (const Variance variance :
       {Variance::of_squares, Variance::of_squared_difference, Variance::corrected}) {
    for (const Finish finish :
         {Finish::divided, Finish::multiplied, Finish::scaled, Finish::distributed}) {
      rewrites.push_back(normalization(variance, finish));
    }
  }
  rewrites.push_back(affine_part("multiply", 1));
  rewrites.push_back(affine_part("add", 2));
}

}  // namespace ndops::graph
