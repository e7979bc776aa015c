#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/constant.h"
#include "ndops/graph.h"

// The form that a graph has inside the library: nodes in an order in which they can run, each of
// which makes values of its own.

namespace ndops::graph {

using ValueId = int32_t;
using NodeId = int32_t;
using ValueIds = std::vector<ValueId>;
/// An optional input that is left out.
inline constexpr ValueId kNoValue = -1;

class Ir;

struct Node {
  /// A registered op, or one of intrinsics.h. Null once the node has moved into a sub-graph.
  const OpDef* op = nullptr;
  /// Of their declared types, in declared order, and without those that have their default.
  Attributes attributes{};
  /// Never ends in kNoValue.
  ValueIds inputs{};
  ValueIds outputs{};
  /// if: the two branches, whose parameters are the node's inputs after the condition.
  /// while: the condition and the step, whose parameters are all the node's inputs. The first of
  /// those, one for each output, are the state; the rest are what the bodies use from outside.
  std::vector<std::shared_ptr<const Ir>> bodies{};
  std::string label{};

  ValueId input(size_t position) const {
    return position < inputs.size() ? inputs[position] : kNoValue;
  }
  /// As given or by default; null if a required one comes from an input.
  const AttrValue* find_attribute(std::string_view name) const;
  template <class T>
  const T& attribute(std::string_view name) const {
    return std::get<T>(*find_attribute(name));
  }
  /// Whether some input stands in for an attribute, which is then unknown until the node runs.
  bool has_attribute_inputs() const;
};

struct ValueInfo {
  ValueType type{};
  NodeId producer = 0;
  /// Its place among the producer's outputs.
  int port = 0;
  /// Set for constant nodes, and for all that follows from them and from known shapes.
  ConstantPtr constant{};
};

/// What to do when an op refuses the shapes of its inputs.
enum class OnMisfit : uint8_t {
  refuse,
  /// Leave its outputs' shapes unknown: a branch may be meant only for other shapes.
  defer,
};

class Ir {
 public:
  explicit Ir(std::shared_ptr<ConstantPool> pool) : pool_(std::move(pool)) {}

  const std::vector<Node>& nodes() const { return nodes_; }
  const Node& node(NodeId id) const { return nodes_[id]; }
  const ValueInfo& value(ValueId id) const { return values_[id]; }
  const Node& producer(ValueId id) const { return nodes_[values_[id].producer]; }
  NodeId node_count() const { return static_cast<NodeId>(nodes_.size()); }
  ValueId value_count() const { return static_cast<ValueId>(values_.size()); }
  const std::shared_ptr<ConstantPool>& pool() const { return pool_; }

  /// A placeholder node, which the caller lists among the parameters.
  ValueId add_placeholder(ValueType type, std::string label = {});
  ValueId add_constant(ConstantPtr constant);
  /// Checks `node`, which has no outputs yet, and gives it them. See Graph::add().
  const Node& add(Node node, int output_count = -1, OnMisfit on_misfit = OnMisfit::refuse);

  /// For each node, whether any of `wanted` depends on it.
  std::vector<bool> nodes_needed_for(std::span<const ValueId> wanted) const;

  /// Moves the nodes from `first` on, except constants, into a graph with these `inner` parameters
  /// and results. What they use from outside is appended to `captured`, unless it is there, and all
  /// of that becomes further parameters.
  Ir extract(NodeId first, const ValueIds& inner, const ValueIds& wanted, ValueIds& captured);

  /// Has compact() put `replacement` wherever `replaced` is used.
  void replace(ValueId replaced, ValueId replacement);
  /// Carries out the replacements, drops what the results do not need, and restores the order.
  /// Every id changes.
  void compact();

  ValueIds parameters;
  ValueIds results;

 private:
  const Node& append(Node node, std::vector<ValueInfo> outputs);

  std::shared_ptr<ConstantPool> pool_;
  std::vector<Node> nodes_;
  std::vector<ValueInfo> values_;
  /// By replaced value; may be shorter than values_.
  ValueIds replacements_;
  /// What the nodes count as against their limit.
  int64_t weight_ = 0;
};

/// Runs `body`, and puts the node's label before the message of any Error.
template <class Body>
decltype(auto) naming_node(const Node& node, const Body& body) {
  try {
    return body();
  } catch (Error& error) {
    if (!node.label.empty()) error.add_place(fmt::format("node '{}'", node.label));
    throw;
  }
}

}  // namespace ndops::graph
