#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "graph/rewrite/editor.h"

// A layer is a `convolution` or a `dense` node:
//
//     y = activation(sums(x, weights) + bias + residual), or activation(sums + bias) + residual

namespace ndops::graph {

inline constexpr std::string_view kLayerOps[] = {"convolution", "dense"};

enum LayerPort : uint8_t { kX, kWeights, kBias, kResidual };

inline bool is_activated(const Node& layer) {
  return layer.attribute<std::string>("activation") != "none";
}

/// A copy of the layer that makes `y`, to change and then add.
class LayerCopy {
 public:
  LayerCopy(Editor& graph, ValueId y) : graph_(graph), node_(graph.node(y)) {
    node_.inputs.resize(kResidual + 1, kNoValue);
    graph.stand_for(node_);
  }

  ValueId& operator[](LayerPort port) { return node_.inputs[port]; }
  void set(std::string_view attribute, AttrValue value) {
    node_.attributes = with(std::move(node_.attributes), attribute, std::move(value));
  }

  /// Both take a constant with one element, or one for each output channel.
  void scale(std::string_view op, ValueId factors) {
    for (const LayerPort port : {kWeights, kBias}) {
      ValueId& scaled = (*this)[port];
      if (scaled != kNoValue) scaled = graph_.op(op, {scaled, flat(factors)});
    }
  }
  void shift(std::string_view op, ValueId amounts) {
    ValueId& bias = (*this)[kBias];
    if (bias == kNoValue) {
      const TensorSpec weights = graph_.spec((*this)[kWeights]);
      bias = graph_.op("broadcast_to", {graph_.scalar(0, weights.dtype)},
                       {{"shape", weights.dim(-1)}});
    }
    bias = graph_.op(op, {bias, flat(amounts)});
  }

  ValueId add() { return graph_.add(*node_.op, node_.inputs, node_.attributes)[0]; }

 private:
  ValueId flat(ValueId id) { return graph_.reshape(id, {element_count(graph_.shape(id))}); }

  Editor& graph_;
  Node node_;
};

}  // namespace ndops::graph
