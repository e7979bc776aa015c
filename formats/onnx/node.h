#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "formats/import/emitter.h"
#include "formats/import/rule_table.h"

// What a rule in formats/onnx/rules/ is written against:
//
//     void leaky_relu(Node& node) {
//       const double alpha = node.float_attr("alpha", 0.01);
//       node.set_output(node.op("leaky_relu", {node.input(0)}, {{"alpha", alpha}}));
//     }
//
//     const Rules::Registration kRules{{"LeakyRelu", leaky_relu}, {"Abs", same_inputs("abs")}};

namespace ndops::onnx {

using importer::unsupported;

struct AttributeProto;
struct GraphProto;
struct NodeProto;
struct Scope;
struct TypeProto;

/// What an ONNX name stands for.
struct Binding {
  Value value{};
  /// Defined only for ONNX's optional types: a bool scalar that says whether `value` counts.
  Value present{};
};

/// One node as its rule sees it. The node is refused if it has an attribute that the rule did not
/// read, or an output that the rule did not set.
class Node : public importer::Emitter {
 public:
  Node(const NodeProto& proto, const Scope& scope);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  std::string_view op_type() const;
  /// The version of the default domain that the node's model or function imports.
  int opset() const;

  /// With those that are left out.
  int input_count() const { return static_cast<int>(inputs_.size()); }
  bool has_input(int index) const { return optional_input(index).defined(); }
  Value input(int index) const;
  /// Value() if it is left out, which in turn leaves out an input of op().
  Value optional_input(int index) const;
  /// All from `first` on, with Value() for each that is left out.
  Values inputs(int first = 0) const;
  /// For attributes that later opsets made inputs: the input if it is there, else the attribute as
  /// a constant (int64 or float32, a scalar or a vector), else Value().
  Value input_or_attr(int index, std::string_view name);

  /// With those that are left out.
  int output_count() const { return static_cast<int>(outputs_.size()); }
  bool wants_output(int index) const;
  /// Outputs that the node does not want are dropped.
  void set_output(int index, Value value) { set_binding(index, {value}); }
  void set_output(Value value) { set_output(0, value); }
  void set_outputs(const Values& values);

  // Attributes. Without a default, the attribute is required.

  /// Does not count as reading it.
  bool has_attr(std::string_view name) const;
  /// For one that cannot change the result.
  void ignore_attr(std::string_view name);
  int64_t int_attr(std::string_view name);
  int64_t int_attr(std::string_view name, int64_t fallback);
  bool bool_attr(std::string_view name, bool fallback);
  double float_attr(std::string_view name);
  double float_attr(std::string_view name, double fallback);
  std::string string_attr(std::string_view name);
  std::string string_attr(std::string_view name, std::string_view fallback);
  IntList ints_attr(std::string_view name);
  IntList ints_attr(std::string_view name, const IntList& fallback);
  FloatList floats_attr(std::string_view name);
  FloatList floats_attr(std::string_view name, const FloatList& fallback);
  /// Empty if it is absent.
  std::vector<std::string> strings_attr(std::string_view name);
  /// Read-only. A sparse one comes back dense.
  Tensor tensor_attr(std::string_view name);
  /// An integer that is one of TensorProto's data types.
  DType dtype_attr(std::string_view name);
  DType dtype_attr(std::string_view name, DType fallback);
  /// Translates a string by pairs of {ONNX's word, ours}, and refuses any other. `fallback` is
  /// ONNX's word.
  std::string choice_attr(
      std::string_view name, std::string_view fallback,
      std::initializer_list<std::pair<std::string_view, std::string_view>> choices);

  // For control flow and optional types; see protos.h.

  Binding binding(int index) const;
  void set_binding(int index, Binding binding);
  const TypeProto& type_attr(std::string_view name);
  const GraphProto& graph_attr(std::string_view name);
  /// Adds the nodes of that sub-graph, and returns its outputs.
  std::vector<Binding> add_subgraph(std::string_view name, const std::vector<Binding>& inputs);

 private:
  friend class Translator;
  struct Attr;

  const AttributeProto& read(std::string_view name, int kind);
  Attr* find(std::string_view name) const;
  /// Refuses attributes that were not read and outputs that were not set.
  void check_complete() const;

  const NodeProto& proto_;
  const Scope& scope_;
  std::vector<Binding> inputs_;
  std::vector<Binding> outputs_;
  mutable std::vector<Attr> attributes_;
};

using Rules = importer::RuleTable<Node>;

/// The rule for an op that is ours under another name, with the same inputs and outputs.
Rules::Rule same_inputs(std::string op, Attributes attributes = {});

/// Ours for one of TensorProto's data types. Refuses by name those that we lack.
DType dtype_of(int64_t data_type);

}  // namespace ndops::onnx
