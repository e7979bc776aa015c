#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>

#include "graph/inference.h"
#include "graph/rewrite/passes.h"

namespace ndops::graph {
namespace {

/// Gives the simpler value for a node's one output, or kNoValue.
using Rule = ValueId (*)(Editor& graph, const Node& node);

/// For ops that can keep the dtype and the shape only by keeping every element.
ValueId drop_if_same_type(Editor& graph, const Node& node) {
  return graph.spec(node.inputs[0]) == graph.spec(node.outputs[0]) ? node.inputs[0] : kNoValue;
}

/// reshape(reshape(x)) = reshape(x), and squeeze and its like are reshapes.
ValueId as_one_reshape(Editor& graph, const Node& node) {
  ValueId source = node.inputs[0];
  const auto is_known_reshape = [&] {
    return graph.is(source, "reshape") && is_static_op(graph.ir(), graph.node(source));
  };
  while (is_known_reshape()) source = graph.node(source).inputs[0];
  const Shape shape = graph.shape(node.outputs[0]);
  const bool stays = node.op->name == "reshape" && source == node.inputs[0];
  return stays && graph.shape(source) != shape ? kNoValue : graph.reshape(source, shape);
}

/// A reversal is the only slice that keeps the shape and changes something.
ValueId simplify_slice(Editor& graph, const Node& node) {
  const auto is_forwards = [](int64_t step) { return step > 0; };
  return std::ranges::all_of(node.attribute<IntList>("steps"), is_forwards)
             ? drop_if_same_type(graph, node)
             : kNoValue;
}

ValueId simplify_pad(Editor& /*graph*/, const Node& node) {
  const auto is_none = [](const PaddingDimension& amounts) {
    return amounts == PaddingDimension{};
  };
  return std::ranges::all_of(node.attribute<Padding>("padding").dimensions(), is_none)
             ? node.inputs[0]
             : kNoValue;
}

/// Gathering one constant index is a view.
ValueId simplify_gather(Editor& graph, const Node& node) {
  const std::optional<double> number = graph.number(node.inputs[1]);
  if (!number || node.attribute<int64_t>("batch_dims") != 0) return kNoValue;
  const Shape shape = graph.shape(node.inputs[0]);
  const int64_t axis = normalize_axis(node.attribute<int64_t>("axis"), shape.size());
  const double position = *number < 0 ? *number + shape[axis] : *number;
  if (position < 0 || position >= shape[axis]) return kNoValue;
  const auto index = static_cast<int64_t>(position);
  const ValueId slice = graph.op("strided_slice", {node.inputs[0]},
                                 {{"begin", index}, {"end", index + 1}, {"axes", axis}});
  return graph.reshape(slice, graph.shape(node.outputs[0]));
}

/// concat(..., split(x)..., ...) = concat(..., x, ...) along the split's axis.
ValueId simplify_concat(Editor& graph, const Node& node) {
  const int rank = graph.rank(node.outputs[0]);
  const auto axis_of = [&](const Node& n) {
    return normalize_axis(n.attribute<int64_t>("axis"), rank);
  };
  ValueIds parts;
  for (auto next = node.inputs.begin(); next != node.inputs.end();) {
    const Node& maker = graph.node(*next);
    const bool is_whole_split = maker.op->name == "split" && is_static_op(graph.ir(), maker) &&
                                axis_of(maker) == axis_of(node) &&
                                node.inputs.end() - next >= std::ssize(maker.outputs) &&
                                std::equal(maker.outputs.begin(), maker.outputs.end(), next);
    parts.push_back(is_whole_split ? maker.inputs[0] : *next);
    next += is_whole_split ? std::ssize(maker.outputs) : 1;
  }
  if (parts.size() == 1) return parts[0];
  return parts == node.inputs ? kNoValue : graph.op("concat", parts, node.attributes);
}

/// Whether the binary node's result is like this input, and its other input is this number.
bool has_number_beside(const Editor& graph, const Node& node, size_t position, double number) {
  return graph.spec(node.inputs[position]) == graph.spec(node.outputs[0]) &&
         graph.number(node.inputs[1 - position]) == number;
}

ValueId simplify_multiply(Editor& graph, const Node& node) {
  if (node.inputs[0] == node.inputs[1]) return graph.op("square", {node.inputs[0]});
  if (has_number_beside(graph, node, 0, 1)) return node.inputs[0];
  return has_number_beside(graph, node, 1, 1) ? node.inputs[1] : kNoValue;
}

ValueId simplify_divide(Editor& graph, const Node& node) {
  return has_number_beside(graph, node, 0, 1) ? node.inputs[0] : kNoValue;
}

ValueId simplify_pow(Editor& graph, const Node& node) {
  return has_number_beside(graph, node, 0, 2) ? graph.op("square", {node.inputs[0]}) : kNoValue;
}

ValueId simplify_bias_add(Editor& graph, const Node& node) {
  const int rank = graph.rank(node.inputs[0]);
  Shape shape = Shape::filled(rank - normalize_axis(node.attribute<int64_t>("axis"), rank), 1);
  shape[0] = graph.shape(node.inputs[1])[0];
  return graph.op("add", {node.inputs[0], graph.reshape(node.inputs[1], shape)});
}

ValueId simplify_cast_like(Editor& graph, const Node& node) {
  return graph.op("cast", {node.inputs[0]}, {{"dtype", graph.spec(node.outputs[0]).dtype}});
}

/// Bounds that are constant numbers become attributes.
ValueId simplify_clip(Editor& graph, const Node& node) {
  const ValueId x = node.inputs[0];
  if (node.inputs.size() == 1 || !node.attributes.empty() ||
      !kFloats.contains(graph.spec(x).dtype) || graph.spec(x) != graph.spec(node.outputs[0])) {
    return kNoValue;
  }
  Attributes bounds;
  for (size_t i = 1; i < node.inputs.size(); ++i) {
    if (node.inputs[i] == kNoValue) continue;
    const std::optional<double> bound = graph.number(node.inputs[i]);
    if (!bound || std::isnan(*bound)) return kNoValue;
    bounds.push_back({i == 1 ? "min" : "max", *bound});
  }
  return graph.op("clip", {x}, bounds);
}

/// Pictures that are normalised to channels first and then turned back can stay channels last.
ValueId simplify_permute(Editor& graph, const Node& node) {
  const Node maker = graph.node(node.inputs[0]);
  if (maker.op->name != "normalize_image" || !is_static_op(graph.ir(), maker) ||
      maker.attribute<std::string>("data_format") != "channels_first" ||
      permutation_of(node, 4) != to_channels_last(4)) {
    return kNoValue;
  }
  graph.stand_for(maker);
  return graph.op("normalize_image", maker.inputs,
                  with(maker.attributes, "data_format", "channels_last"));
}

/// A prerequisite that is constant is met, unless working it out fails.
ValueId simplify_after(Editor& graph, const Node& node) {
  try {
    for (size_t i = 1; i < node.inputs.size(); ++i) {
      if (!graph.is_constant(node.inputs[i])) return kNoValue;
      graph.ir().value(node.inputs[i]).constant->get();
    }
  } catch (const Error&) {
    return kNoValue;
  }
  return node.inputs[0];
}

const std::map<std::string_view, Rule>& rules() {
  static const auto* const all = new std::map<std::string_view, Rule>{
      {"after", simplify_after},
      {"bias_add", simplify_bias_add},
      {"broadcast_to", drop_if_same_type},
      {"cast", drop_if_same_type},
      {"cast_like", simplify_cast_like},
      {"clip", simplify_clip},
      {"concat", simplify_concat},
      {"divide", simplify_divide},
      {"expand_dims", as_one_reshape},
      {"expect_shape", drop_if_same_type},
      {"flatten_2d", as_one_reshape},
      {"gather", simplify_gather},
      {"identity", drop_if_same_type},
      {"multiply", simplify_multiply},
      {"pad", simplify_pad},
      {"permute", simplify_permute},
      {"pow", simplify_pow},
      {"reshape", as_one_reshape},
      {"reshape_as", as_one_reshape},
      {"slice", drop_if_same_type},
      {"squeeze", as_one_reshape},
      {"strided_slice", simplify_slice},
      {"tile", drop_if_same_type},
  };
  return *all;
}

}  // namespace

int64_t simplify(Editor& graph) {
  int64_t simplified = 0;
  for (NodeId id = 0, end = graph.ir().node_count(); id < end; ++id) {
    const auto rule = rules().find(graph.ir().node(id).op->name);
    if (rule == rules().end() || !is_static_op(graph.ir(), graph.ir().node(id))) continue;
    const Node node = graph.ir().node(id);
    graph.stand_for(node);
    if (const ValueId simpler = rule->second(graph, node); simpler != kNoValue) {
      graph.replace(node.outputs[0], simpler);
      ++simplified;
    }
  }
  return simplified;
}

}  // namespace ndops::graph
