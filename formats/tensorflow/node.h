#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/dataflow/dataflow.h"
#include "formats/import/rule_table.h"

// What the rules in rules/ see. A rule reads a node's inputs and attributes, adds ops, and names
// the node's outputs:
//
//     void mat_mul(Node& node) {
//       node.emit("matmul", node.inputs(), {{"transpose_a", node.attr<bool>("transpose_a",
//       false)}});
//     }
//
//     const Rules::Registration kRules{{"MatMul", mat_mul}, {"Abs", direct("abs")}};

namespace ndops::tensorflow {

using importer::unsupported;

class Importer;
struct NodeDef;

class Node : public importer::Emitter {
 public:
  Node(Importer& importer, const NodeDef& definition, Values inputs);

  std::string_view name() const;
  /// Such as "Conv2D".
  std::string_view op_type() const;

  // The inputs, without control dependencies. A list of N tensors takes N places.

  const Values& inputs() const { return inputs_; }
  int input_count() const { return static_cast<int>(inputs_.size()); }
  /// A negative index counts from the end.
  Value input(int index) const;
  Values inputs(int first, int count) const;

  bool has_attr(std::string_view name) const;
  /// An attribute that TensorFlow requires. T is bool, int64_t, double, std::string, DType, Tensor,
  /// IntList, FloatList, std::vector<std::string>, std::vector<DType>, or std::optional<Shape> for
  /// a shape whose rank may be unknown. A function is read as its name.
  template <class T>
  T attr(std::string_view name) const;
  /// One with a default, which must be TensorFlow's: files may leave those out.
  template <class T>
  T attr(std::string_view name, std::type_identity_t<T> default_value) const {
    return has_attr(name) ? attr<T>(name) : std::move(default_value);
  }
  /// Whether `data_format` is NCHW or NCDHW, and not the default, NHWC or NDHWC.
  bool is_channels_first() const;

  // The outputs, in TensorFlow's order and with its dtypes. Last ones that only training uses may
  // be left out; a graph that reads them is refused.

  void set_output(Value value) { result_.outputs = {value}; }
  void set_outputs(Values values) { result_.outputs = std::move(values); }
  /// Adds one op whose outputs are the node's. A variadic output needs `count`.
  void emit(std::string_view name, const Values& inputs, const Attributes& attributes = {},
            int count = -1) {
    set_outputs(ops(name, inputs, attributes, count));
  }
  /// For a node that can fail: what must be computed when others have a control dependency on it.
  void set_effect(Value effect) { result_.effect = effect; }

  /// For the few rules that need more than their node, such as the graph's functions.
  Importer& importer() const { return importer_; }
  const dataflow::Result& result() const { return result_; }

 private:
  Importer& importer_;
  const NodeDef& definition_;
  Values inputs_;
  dataflow::Result result_;
};

using Rules = importer::RuleTable<Node>;

/// The rule for a node that is one op with the same inputs and outputs.
Rules::Rule direct(std::string op, Attributes attributes = {});

}  // namespace ndops::tensorflow
