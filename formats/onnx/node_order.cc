#include "formats/onnx/node_order.h"

#include <unordered_map>
#include <unordered_set>

namespace ndops::onnx {
namespace {

using Names = std::vector<std::string_view>;

/// The node's inputs, and what its sub-graphs take from outside themselves.
Names used_names(const NodeProto& node) {
  Names used = node.inputs;
  for (const AttributeProto& attribute : node.attributes) {
    for (const GraphProto& graph : attribute.graphs) {
      std::unordered_set<std::string_view> own;
      for (const ValueInfoProto& input : graph.inputs) own.insert(input.name);
      for (const TensorProto& tensor : graph.initializers) own.insert(tensor.name);
      for (const NodeProto& inner : graph.nodes) {
        own.insert(inner.outputs.begin(), inner.outputs.end());
      }
      const auto use = [&](std::string_view name) {
        if (!own.contains(name)) used.push_back(name);
      };
      for (const NodeProto& inner : graph.nodes) {
        for (const std::string_view name : used_names(inner)) use(name);
      }
      for (const ValueInfoProto& output : graph.outputs) use(output.name);
    }
  }
  return used;
}

}  // namespace

std::vector<const NodeProto*> sorted_nodes(const GraphProto& graph) {
  std::unordered_map<std::string_view, size_t> producers;
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    for (const std::string_view name : graph.nodes[index].outputs) {
      if (!name.empty()) producers.emplace(name, index);
    }
  }

  enum class State : uint8_t { waiting, entered, placed };
  struct Visit {
    size_t node;
    Names pending;
  };
  std::vector<State> states(graph.nodes.size(), State::waiting);
  std::vector<Visit> path;  // Not the call stack, which a long chain would overflow.
  const auto enter = [&](size_t node) {
    if (states[node] != State::waiting) return;
    states[node] = State::entered;
    path.push_back({node, used_names(graph.nodes[node])});
  };
  std::vector<const NodeProto*> sorted;
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    for (enter(index); !path.empty();) {
      Visit& visit = path.back();
      if (visit.pending.empty()) {
        states[visit.node] = State::placed;
        sorted.push_back(&graph.nodes[visit.node]);
        path.pop_back();
        continue;
      }
      const auto producer = producers.find(visit.pending.back());
      visit.pending.pop_back();
      if (producer == producers.end()) continue;
      REQUIRE_TRUE(states[producer->second] != State::entered,
                   "the nodes form a cycle through the value '{}'", producer->first);
      enter(producer->second);
    }
  }
  return sorted;
}

}  // namespace ndops::onnx
