#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ndops/attribute.h"
#include "ndops/function_ref.h"
#include "ndops/tensor.h"

namespace ndops {

namespace graph {
class Builder;
}

/// What is known of a value before its graph runs.
struct NDOPS_API ValueType {
  /// Of the elements, for a list. Absent only in patterns and where no rule gives it.
  std::optional<DType> dtype{};
  /// Absent if even the rank is unknown. Any size may be kUnknownSize.
  std::optional<Shape> shape{};
  bool is_list = false;

  /// Whether it is a tensor whose dtype and sizes are all known.
  bool is_static() const;
  friend bool operator==(const ValueType&, const ValueType&) = default;
};

/// "float32[?, 3]", "int64[...]" for an unknown rank, "list<float32>".
NDOPS_API std::string to_string(const ValueType& type);

/// A tensor or a list of tensors that a graph can compute. It serves only the graph that made it.
struct Value {
  int32_t id = -1;
  uint32_t graph = 0;

  /// False for Value(), which leaves out an optional input.
  bool defined() const { return id >= 0; }
  friend bool operator==(Value, Value) = default;
};

using Values = std::vector<Value>;

/// An input of a graph.
struct Placeholder {
  std::string name{};
  ValueType type{};
  /// For people only: what the axes of unknown size stand for, such as "batch". May be empty.
  std::vector<std::string> axis_names{};
  /// If defined, a run that does not feed the placeholder takes this.
  Tensor default_value{};
};

/// One step of a graph.
struct NodeInfo {
  /// An op's name, or "placeholder", "constant", "if" or "while".
  std::string_view op{};
  /// Inputs that stand in for attributes have become those attributes if they were constant.
  Values inputs{};
  Values outputs{};
  /// Those that differ from their defaults.
  Attributes attributes{};
  std::string label{};
};

/// A computation over named values, which a Model runs. Not safe to change from several threads.
///
///     Graph graph;
///     Value x = graph.placeholder("x", DType::float32, {kUnknownSize, 3});
///     graph.add_output("y", graph.op("add", {x, graph.constant(Tensor::scalar(1.0F))}));
///
/// An op is checked as far as its inputs are known when it is added, and wholly once a run gives
/// their shapes. A call that throws leaves the graph's names and outputs as they were.
class NDOPS_API Graph {
 public:
  Graph();
  Graph(Graph&&) noexcept;
  Graph& operator=(Graph&&) noexcept;
  ~Graph();

  Value placeholder(const Placeholder& placeholder);
  Value placeholder(std::string name, DType dtype, const Shape& shape) {
    return placeholder({.name = std::move(name), .type = {dtype, shape}});
  }
  /// Keeps `tensor` if it is read-only, and else a copy, so later changes to it have no effect.
  Value constant(const Tensor& tensor);

  /// Adds a registered op or a list op (docs/graphs.md), with inputs and attributes as for call(),
  /// and returns its outputs. An op with a variadic output needs `output_count` unless all its
  /// inputs' shapes are known.
  Values add(std::string_view op, std::span<const Value> inputs, const Attributes& attributes = {},
             int output_count = -1);
  /// The same, for the first output.
  Value op(std::string_view op, std::initializer_list<Value> inputs,
           const Attributes& attributes = {}) {
    return add(op, {inputs.begin(), inputs.size()}, attributes).at(0);
  }

  // Control flow. Each function is called once, at once, and adds the nodes of a sub-graph to this
  // graph. It may use any value made before; the values that it makes serve only inside it.

  using Branch = FunctionRef<Values()>;
  using Step = FunctionRef<Values(const Values& state)>;

  /// The results of one branch, chosen by a bool of one element. Their dtypes must agree.
  Values if_else(Value condition, Branch then_branch, Branch else_branch);
  /// Replaces the state by step(state) while condition(state) holds, and returns the last. Shapes
  /// may change from turn to turn, but dtypes may not.
  Values while_loop(const Values& initial, FunctionRef<Value(const Values& state)> condition,
                    Step step);
  /// Calls `step` with the state and then one slice of each sequence along its first axis. It gives
  /// the next state and then any other values, which come back stacked after the last state.
  Values scan(const Values& initial, const Values& sequences, Step step);

  /// Copies the nodes of `other` that its outputs need, with its placeholders bound to `inputs` by
  /// name, and returns its outputs. Its names are kept, after `prefix`, unless that is empty.
  Values include(const Graph& other, const std::map<std::string, Value>& inputs,
                 std::string_view prefix = {});

  /// Lets runs fetch `value` by this name. A value may have many, but a name has one value.
  void add_name(std::string_view name, Value value);
  /// The same, and makes it one of the outputs, which a run gives when it names none.
  void add_output(std::string_view name, Value value);
  /// For an unknown name, the error suggests the nearest.
  Value value(std::string_view name) const;
  bool has_value(std::string_view name) const;

  std::vector<Placeholder> placeholders() const;
  const std::vector<std::string>& outputs() const;
  /// Every name, sorted.
  std::vector<std::string> names() const;

  ValueType type(Value value) const;
  /// The value's elements, read-only, if they follow from constants and known shapes alone; else an
  /// undefined Tensor. It runs the ops that this takes.
  Tensor evaluate(Value value) const;

  /// The node that makes `value`.
  NodeInfo node(Value value) const;
  /// That node's attribute, as given or by default.
  AttrValue attribute(Value value, std::string_view name) const;

  /// What errors and profiles call the nodes that are added from now on.
  void set_label(std::string_view label);

  /// Free text that is saved with the graph, such as a model's producer or its class names.
  std::map<std::string, std::string>& metadata();
  const std::map<std::string, std::string>& metadata() const;

 private:
  friend class graph::Builder;

  std::unique_ptr<graph::Builder> builder_;
};

/// A line for each node, for people and for tests. Large constants are left out, so it cannot be
/// read back.
NDOPS_API std::string to_text(const Graph& graph);
/// The same in Graphviz's language, for `dot`.
NDOPS_API std::string to_graphviz(const Graph& graph);

}  // namespace ndops

template <>
struct fmt::formatter<ndops::ValueType> : ndops::detail::ToStringFormatter<ndops::ValueType> {};
