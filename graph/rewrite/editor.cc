#include "graph/rewrite/editor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "graph/value_type.h"
#include "ndops/call.h"

namespace ndops::graph {

TensorSpec Inspector::spec(ValueId id) const {
  return spec_of(ir_.value(id).type);
}

std::optional<FloatList> Inspector::numbers(ValueId id) const {
  const ConstantPtr& constant = ir_.value(id).constant;
  if (!constant || !kNumbers.contains(constant->spec().dtype)) return std::nullopt;
  return call("cast", {*constant->get()}, {{"dtype", DType::float64}})[0].to_vector<double>();
}

std::optional<double> Inspector::number(ValueId id) const {
  if (!is_constant(id) || element_count(shape(id)) != 1) return std::nullopt;
  const std::optional<FloatList> all = numbers(id);
  return all ? std::optional(all->front()) : std::nullopt;
}

bool Inspector::is_about(ValueId id, double wanted) const {
  const std::optional<double> value = number(id);
  if (!value) return false;
  const DType dtype = spec(id).dtype;
  const double tolerance = dtype == DType::float64    ? 1e-15
                           : dtype == DType::float16  ? 0x1p-11
                           : dtype == DType::bfloat16 ? 0x1p-8
                                                      : 2e-7;
  return std::abs(*value - wanted) <= tolerance * std::abs(wanted);
}

ValueIds Editor::add(const OpDef& op, ValueIds inputs, Attributes attributes) {
  return builder_.ir
      .add({.op = &op,
            .attributes = std::move(attributes),
            .inputs = std::move(inputs),
            .label = builder_.label})
      .outputs;
}

ValueId Editor::op(std::string_view name, ValueIds inputs, Attributes attributes) {
  return add(find_op(name), std::move(inputs), std::move(attributes))[0];
}

ValueId Editor::scalar(double value, DType dtype) {
  const Tensor tensor = call("cast", {Tensor::scalar(value)}, {{"dtype", dtype}})[0];
  return builder_.ir.add_constant(ir().pool()->given(tensor));
}

ValueId Editor::reshape(ValueId id, const Shape& shape) {
  return spec(id).shape == shape ? id : op("reshape", {id}, {{"shape", to_list(shape)}});
}

ValueId Editor::permute(ValueId id, const Shape& axes) {
  return std::ranges::is_sorted(axes) ? id : op("permute", {id}, {{"axes", to_list(axes)}});
}

Attributes with(Attributes attributes, std::string_view name, AttrValue value) {
  std::erase_if(attributes, [&](const Attribute& attribute) { return attribute.name == name; });
  attributes.push_back({std::string(name), std::move(value)});
  return attributes;
}

}  // namespace ndops::graph
