#pragma once

#include <optional>
#include <string_view>

#include "graph/builder.h"
#include "graph/permutation.h"

namespace ndops::graph {

/// What the built-in rewrites ask of a graph, and how they add to it. Shapes must be known.
class Inspector {
 public:
  explicit Inspector(const Ir& ir) : ir_(ir) {}

  const Ir& ir() const { return ir_; }
  TensorSpec spec(ValueId id) const;
  Shape shape(ValueId id) const { return spec(id).shape; }
  int rank(ValueId id) const { return shape(id).size(); }
  /// Until a node is added.
  const Node& node(ValueId id) const { return ir_.producer(id); }
  bool is(ValueId id, std::string_view op) const { return node(id).op->name == op; }
  bool is_constant(ValueId id) const { return ir_.value(id).constant != nullptr; }

  /// The elements of a numeric constant; none for anything else.
  std::optional<FloatList> numbers(ValueId id) const;
  /// The same for a constant of one element.
  std::optional<double> number(ValueId id) const;
  /// Whether it is such a constant, equal to `wanted` but for rounding to its dtype or to 7 digits.
  bool is_about(ValueId id, double wanted) const;

 private:
  const Ir& ir_;
};

class Editor : public Inspector {
 public:
  explicit Editor(Builder& builder) : Inspector(builder.ir), builder_(builder) {}

  /// The nodes that are added from now on take this one's label.
  void stand_for(const Node& node) { builder_.label = node.label; }

  ValueIds add(const OpDef& op, ValueIds inputs, Attributes attributes);
  ValueId op(std::string_view name, ValueIds inputs, Attributes attributes = {});
  ValueId scalar(double value, DType dtype);
  /// These add no node where it would change nothing.
  ValueId reshape(ValueId id, const Shape& shape);
  ValueId permute(ValueId id, const Shape& axes);

  void replace(ValueId replaced, ValueId replacement) {
    builder_.ir.replace(replaced, replacement);
  }
  /// A constant node for a value that is constant.
  ValueId constant_for(ValueId id) { return builder_.ir.add_constant(ir().value(id).constant); }

 private:
  Builder& builder_;
};

/// `attributes` with this one set.
Attributes with(Attributes attributes, std::string_view name, AttrValue value);

inline IntList to_list(const Shape& shape) {
  return {shape.begin(), shape.end()};
}

}  // namespace ndops::graph
