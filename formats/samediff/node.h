#pragma once

#include <optional>
#include <string_view>

#include "formats/dataflow/dataflow.h"
#include "formats/import/rule_table.h"
#include "formats/samediff/flat_graph.h"

// What the rules in rules/ see. A custom op's rule is registered under the op's name in libnd4j,
// and a legacy op's under its kind and function, such as "reduce Mean".

namespace ndops::samediff {

using importer::unsupported;

class Node : public importer::Emitter {
 public:
  Node(Graph& graph, const Operation& operation, Values inputs)
      : Emitter(graph), operation_(operation), inputs_(std::move(inputs)) {}

  const Operation& operation() const { return operation_; }

  const Values& inputs() const { return inputs_; }
  int input_count() const { return static_cast<int>(inputs_.size()); }
  Value input(int index) const;
  /// Value() if there is none.
  Value optional_input(int index) const { return index < input_count() ? inputs_[index] : Value(); }
  void replace_input(int index, Value value) { inputs_.at(index) = value; }
  /// Converted to the declared float dtype, or to float32, unless it holds floats already.
  Value float_input(int index) const;

  // The positional arguments. Last ones are often left out, and then need a default.

  int64_t int_arg(int index, std::optional<int64_t> default_value = std::nullopt) const;
  double float_arg(int index, std::optional<double> default_value = std::nullopt) const;
  bool bool_arg(int index, bool default_value = false) const;
  /// From `first` on, and all that are left unless `count` is given.
  IntList int_args(int first = 0, std::optional<int> count = std::nullopt) const;
  /// Many ops take a list either way: input `index` if there is one, else int_args(first).
  Value input_or_int_args(int index, int first = 0) const;
  /// The same for one number.
  Value input_or_int_arg(int index, int argument,
                         std::optional<int64_t> default_value = std::nullopt) const;
  double property(std::string_view name, double default_value) const;

  /// What the file declares of an output. The importer converts the rule's result to it.
  DType output_dtype(DType default_value, int index = 0) const;

  void set_output(Value value) { result_.outputs = {value}; }
  void set_outputs(Values values) { result_.outputs = std::move(values); }
  void emit(std::string_view name, const Values& inputs, const Attributes& attributes = {},
            int count = -1) {
    set_outputs(ops(name, inputs, attributes, count));
  }
  void set_effect(Value effect) { result_.effect = effect; }
  const dataflow::Result& result() const { return result_; }

 private:
  const Operation& operation_;
  Values inputs_;
  dataflow::Result result_;
};

using Rules = importer::RuleTable<Node>;

/// The attributes that positional arguments stand for, with spaces between. "axes..." takes all
/// that are left, and "-" skips one. An attribute that the node gives as an input is left out, and
/// one with named choices takes them by number.
struct Positions {
  std::string_view integers{};
  std::string_view floats{};
  std::string_view bools{};
  /// For the arguments that a node leaves out, and the attributes that never vary.
  Attributes defaults{};
};

/// The rule for a node that is one op with the same inputs and outputs.
Rules::Rule direct(std::string_view op, Positions positions = {});

/// The choice of an op's attribute that libnd4j knows by this number.
AttrValue choice_numbered(std::string_view op, std::string_view attribute, double number);

// libnd4j's FloorDiv and Mod round floats down, but integers towards zero.
Value floor_quotient(const Node& node, Value x, Value y);
Value modulus(const Node& node, Value x, Value y);

}  // namespace ndops::samediff
