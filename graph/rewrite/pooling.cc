// Keras pads with zeros before a max pooling, where other frameworks let the window overhang.

#include <algorithm>

#include "graph/rewrite/sketch.h"

namespace ndops::graph {
namespace {

bool is_rectified(const Inspector& graph, ValueId x) {
  const Node& node = graph.node(x);
  const auto rectifies = [](std::string_view op) { return op == "relu" || op == "relu6"; };
  if (!graph.is(x, "convolution")) return rectifies(node.op->name);
  return rectifies(node.attribute<std::string>("activation")) &&
         !node.attribute<bool>("residual_last");
}

bool all_equal(const IntList& values, int64_t wanted) {
  return std::ranges::count(values, wanted) == std::ssize(values);
}

/// Zeros change no maximum of a window that also covers an element of at least 0.
Rewrite fold_padding_into_pooling(std::string_view pooling) {
  Sketch p;
  const Value x = p.any();
  const Value padded = p.op("pad", {x}, {{"padding", Padding()}});
  return p.rewrite(
      "fold_padding", p.op(pooling, {padded}, {{"kernel", 1}}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        if (!pads_with_zeros(graph, at[padded])) return "it pads with something else than zeros";
        if (!is_rectified(graph, at[x]) || element_count(graph.shape(at[x])) == 0) {
          return "a zero could be the maximum";
        }
        const Node& pool = graph.node(at.result());
        if (pool.attribute<std::string>("data_format") != "channels_last" ||
            pool.attribute<std::string>("padding_mode") != "valid" ||
            pool.attribute<bool>("ceil_mode") ||
            !all_equal(pool.attribute<IntList>("padding"), 0) ||
            !all_equal(pool.attribute<IntList>("dilations"), 1)) {
          return "the pooling is not a plain one with its channels last";
        }
        const auto& kernel = pool.attribute<IntList>("kernel");
        const int64_t side = std::ranges::min(kernel);
        const std::span amounts = graph.node(at[padded]).attribute<Padding>("padding").dimensions();
        const auto is_narrow = [&](const PaddingDimension& d) {
          return d.interior == 0 && std::min(d.low, d.high) >= 0 && std::max(d.low, d.high) < side;
        };
        if (amounts.front() != PaddingDimension{} || amounts.back() != PaddingDimension{} ||
            !std::ranges::all_of(amounts, is_narrow)) {
          return "it is more than a border that is narrower than the window";
        }
        return {};
      },
      [=](Editor& graph, const Bound& at) {
        const Padding padding = graph.node(at[padded]).attribute<Padding>("padding");
        const int spatial = graph.rank(at[x]) - 2;
        IntList amounts(2 * static_cast<size_t>(spatial));
        for (int axis = 0; axis < spatial; ++axis) {
          amounts[axis] = padding[axis + 1].low;
          amounts[spatial + axis] = padding[axis + 1].high;
        }
        return graph.op(pooling, {at[x]},
                        with(graph.node(at.result()).attributes, "padding", amounts));
      });
}

}  // namespace

bool pads_with_zeros(const Inspector& graph, ValueId padded) {
  const Node& pad = graph.node(padded);
  return pad.attribute<std::string>("mode") == "constant" && pad.attribute<double>("value") == 0 &&
         (pad.input(1) == kNoValue || graph.number(pad.inputs[1]) == 0);
}

void add_pooling_fusions(Rewrites& rewrites) {
  for (const char* pooling : {"maxpool1d", "maxpool2d", "maxpool3d"}) {
    rewrites.push_back(fold_padding_into_pooling(pooling));
  }
}

}  // namespace ndops::graph
