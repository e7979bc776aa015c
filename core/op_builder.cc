#include <algorithm>

#include "core/registry.h"
#include "ndops/op.h"

namespace ndops {
namespace {

PortDef make_port(std::string_view name, std::string_view doc, Arity arity,
                  Layout layout = Layout::any) {
  return {.name = std::string(name), .doc = std::string(doc), .arity = arity, .layout = layout};
}

template <class Def>
Def* find_named(std::vector<Def>& defs, std::string_view name) {
  const auto found =
      std::find_if(defs.begin(), defs.end(), [&](const Def& def) { return def.name == name; });
  return found == defs.end() ? nullptr : &*found;
}

}  // namespace

OpBuilder::OpBuilder(std::string_view name) {
  op_.name = name;
}

OpBuilder& OpBuilder::family(std::string_view family) {
  op_.family = family;
  return *this;
}

OpBuilder& OpBuilder::doc(std::string_view doc) {
  op_.doc = doc;
  return *this;
}

OpBuilder& OpBuilder::alias(std::string_view name) {
  op_.aliases.emplace_back(name);
  return *this;
}

OpBuilder& OpBuilder::input(std::string_view name, std::string_view doc, Layout layout) {
  op_.inputs.push_back(make_port(name, doc, Arity::required, layout));
  return *this;
}

OpBuilder& OpBuilder::optional_input(std::string_view name, std::string_view doc) {
  op_.inputs.push_back(make_port(name, doc, Arity::optional));
  return *this;
}

OpBuilder& OpBuilder::variadic_input(std::string_view name, std::string_view doc) {
  op_.inputs.push_back(make_port(name, doc, Arity::variadic));
  return *this;
}

OpBuilder& OpBuilder::attribute_input(std::string_view attribute) {
  optional_input(attribute,
                 fmt::format("The attribute {} as a tensor, given in its place.", attribute));
  PortDef& input = op_.inputs.back();
  input.sets_attribute = true;
  const AttrDef* declared = find_named(op_.attributes, attribute);
  const AttrType type = declared == nullptr ? AttrType::string : declared->type;
  if (type == AttrType::integer || type == AttrType::int_list || type == AttrType::padding) {
    input.dtypes = kIntegers;
  } else if (type == AttrType::floating || type == AttrType::float_list) {
    input.dtypes = kNumbers;
  } else if (type == AttrType::boolean) {
    input.dtypes = kIntegers | DTypeSet{DType::boolean};
  } else {
    fault_ = fmt::format("{} is not a numeric attribute", attribute);
  }
  return *this;
}

OpBuilder& OpBuilder::output(std::string_view name, std::string_view doc, Layout layout) {
  op_.outputs.push_back(make_port(name, doc, Arity::required, layout));
  return *this;
}

OpBuilder& OpBuilder::variadic_output(std::string_view name, std::string_view doc) {
  op_.outputs.push_back(make_port(name, doc, Arity::variadic));
  return *this;
}

OpBuilder& OpBuilder::add_attr(std::string_view name, std::string_view doc, AttrType type,
                               std::optional<AttrValue> default_value) {
  op_.attributes.push_back({.name = std::string(name),
                            .doc = std::string(doc),
                            .type = type,
                            .default_value = std::move(default_value)});
  return *this;
}

OpBuilder& OpBuilder::one_of(std::vector<AttrValue> choices) {
  if (op_.attributes.empty()) {
    fault_ = "one_of() follows no attribute";
  } else {
    op_.attributes.back().choices = std::move(choices);
  }
  return *this;
}

OpBuilder& OpBuilder::in_place(std::string_view input) {
  port(input).in_place = true;
  return *this;
}

OpBuilder& OpBuilder::view_of(std::string_view input) {
  port(input).viewed = true;
  return *this;
}

OpBuilder& OpBuilder::prepared(std::string_view input) {
  port(input).prepared = true;
  return *this;
}

OpBuilder& OpBuilder::spec_only(std::string_view input) {
  port(input).spec_only = true;
  return *this;
}

OpBuilder& OpBuilder::any_strides(std::string_view output) {
  port(output).any_strides = true;
  return *this;
}

OpBuilder& OpBuilder::elementwise() {
  op_.elementwise = true;
  return *this;
}

OpBuilder& OpBuilder::commutative() {
  op_.commutative = true;
  return *this;
}

OpBuilder& OpBuilder::helper(const HelperSlotBase& slot) {
  op_.helpers.push_back(&slot);
  return *this;
}

OpBuilder& OpBuilder::composed_of(std::initializer_list<std::string_view> ops) {
  op_.parts.insert(op_.parts.end(), ops.begin(), ops.end());
  return *this;
}

OpBuilder& OpBuilder::allow(std::string_view port, DTypeSet dtypes) {
  this->port(port).dtypes = dtypes;
  return *this;
}

OpBuilder& OpBuilder::same(std::string_view port, std::string_view input) {
  this->port(port).same_dtype_as = input;
  return allow(port, this->port(input).dtypes);
}

OpBuilder& OpBuilder::shape_function(void (*function)(ShapeContext&)) {
  op_.infer_shapes = function;
  return *this;
}

OpBuilder& OpBuilder::prepare_function(std::shared_ptr<const Kernel> (*function)(PrepareContext&)) {
  op_.prepare = function;
  return *this;
}

OpBuilder& OpBuilder::implementation(void (*function)(OpContext&)) {
  op_.run = function;
  return *this;
}

PortDef& OpBuilder::port(std::string_view name) {
  if (PortDef* input = find_named(op_.inputs, name)) return *input;
  if (PortDef* output = find_named(op_.outputs, name)) return *output;
  fault_ = fmt::format("it has no input or output called {}", name);
  return unknown_port_;
}

OpRegistration::OpRegistration(OpBuilder& builder) {
  register_op(std::move(builder.op_), std::move(builder.fault_));
}

}  // namespace ndops
