#include "formats/onnx/node.h"

#include <algorithm>

#include "formats/onnx/translator.h"

namespace ndops::onnx {
namespace {

using Kind = AttributeProto::Kind;

std::string_view in_words(int64_t kind) {
  switch (kind) {
    case Kind::number:
      return "a float";
    case Kind::integer:
      return "an integer";
    case Kind::string:
      return "a string";
    case Kind::tensor:
      return "a tensor";
    case Kind::graph:
      return "a graph";
    case Kind::numbers:
      return "a list of floats";
    case Kind::integers:
      return "a list of integers";
    case Kind::strings:
      return "a list of strings";
    case Kind::type:
      return "a type";
    default:
      return "something else";
  }
}

}  // namespace

Node::Node(const NodeProto& proto, const Scope& scope)
    : Emitter(scope.translator.graph()),
      proto_(proto),
      scope_(scope),
      outputs_(proto.outputs.size()) {
  for (const std::string_view name : proto.inputs) inputs_.push_back(scope.find(name));
  for (const AttributeProto& attribute : proto.attributes) {
    // ONNX reserves such names for the notes of tools.
    if (attribute.name.starts_with("__")) continue;
    REQUIRE_TRUE(!has_attr(attribute.name), "the attribute '{}' is given twice", attribute.name);
    if (attribute.reference.empty()) {
      attributes_.push_back({attribute.name, &attribute, &scope});
      continue;
    }
    REQUIRE_TRUE(scope.caller != nullptr, "the attribute '{}' is a reference outside a function",
                 attribute.name);
    const std::vector<AttributeProto>& defaults = scope.function->defaults;
    const auto fallback = std::ranges::find(defaults, attribute.reference, &AttributeProto::name);
    if (const Attr* given = scope.caller->find(attribute.reference)) {
      attributes_.push_back({attribute.name, given->proto, given->scope});
    } else if (fallback != defaults.end()) {
      attributes_.push_back({attribute.name, &*fallback, &scope});
    }
  }
}

Node::~Node() = default;

std::string_view Node::op_type() const {
  return proto_.op_type;
}

int Node::opset() const {
  return static_cast<int>(scope_.opset);
}

Binding Node::binding(int index) const {
  return index < input_count() ? inputs_[index] : Binding{};
}

Value Node::optional_input(int index) const {
  const auto [value, present] = binding(index);
  REQUIRE_TRUE(!present.defined(), "input {} has an optional type, which {} does not take", index,
               op_type());
  return value;
}

Value Node::input(int index) const {
  REQUIRE_TRUE(has_input(index), "input {} is missing", index);
  return optional_input(index);
}

Values Node::inputs(int first) const {
  Values values;
  for (int index = first; index < input_count(); ++index) values.push_back(optional_input(index));
  return values;
}

Value Node::input_or_attr(int index, std::string_view name) {
  const Attr* attribute = find(name);
  if (has_input(index) || attribute == nullptr) return optional_input(index);
  switch (attribute->proto->kind) {
    case Kind::number:
      return scalar(float_attr(name), DType::float32);
    case Kind::numbers:
      return constant(Tensor::of(read(name, Kind::numbers).floats));
    case Kind::integer:
      return integer(int_attr(name));
    default:
      return integers(ints_attr(name));
  }
}

bool Node::wants_output(int index) const {
  return index < output_count() && !proto_.outputs[index].empty();
}

void Node::set_binding(int index, Binding binding) {
  if (index < output_count()) outputs_[index] = binding;
}

void Node::set_outputs(const Values& values) {
  for (int index = 0; index < std::ssize(values); ++index) set_output(index, values[index]);
}

Node::Attr* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(attributes_, name, &Attr::name);
  return found == attributes_.end() ? nullptr : &*found;
}

bool Node::has_attr(std::string_view name) const {
  return find(name) != nullptr;
}

void Node::ignore_attr(std::string_view name) {
  if (Attr* attribute = find(name)) attribute->read = true;
}

const AttributeProto& Node::read(std::string_view name, int kind) {
  Attr* attribute = find(name);
  REQUIRE_TRUE(attribute != nullptr, "the attribute '{}' is missing", name);
  REQUIRE_TRUE(attribute->proto->kind == kind, "the attribute '{}' must be {}, got {}", name,
               in_words(kind), in_words(attribute->proto->kind));
  attribute->read = true;
  return *attribute->proto;
}

int64_t Node::int_attr(std::string_view name) {
  return read(name, Kind::integer).ints.front();
}

int64_t Node::int_attr(std::string_view name, int64_t fallback) {
  return has_attr(name) ? int_attr(name) : fallback;
}

bool Node::bool_attr(std::string_view name, bool fallback) {
  return has_attr(name) ? int_attr(name) != 0 : fallback;
}

double Node::float_attr(std::string_view name) {
  return read(name, Kind::number).floats.front();
}

double Node::float_attr(std::string_view name, double fallback) {
  return has_attr(name) ? float_attr(name) : fallback;
}

std::string Node::string_attr(std::string_view name) {
  return std::string(read(name, Kind::string).texts.front());
}

std::string Node::string_attr(std::string_view name, std::string_view fallback) {
  return has_attr(name) ? string_attr(name) : std::string(fallback);
}

IntList Node::ints_attr(std::string_view name) {
  return read(name, Kind::integers).ints;
}

IntList Node::ints_attr(std::string_view name, const IntList& fallback) {
  return has_attr(name) ? ints_attr(name) : fallback;
}

FloatList Node::floats_attr(std::string_view name) {
  const std::vector<float>& floats = read(name, Kind::numbers).floats;
  return {floats.begin(), floats.end()};
}

FloatList Node::floats_attr(std::string_view name, const FloatList& fallback) {
  return has_attr(name) ? floats_attr(name) : fallback;
}

std::vector<std::string> Node::strings_attr(std::string_view name) {
  if (!has_attr(name)) return {};
  const std::vector<std::string_view>& texts = read(name, Kind::strings).texts;
  return {texts.begin(), texts.end()};
}

Tensor Node::tensor_attr(std::string_view name) {
  return scope_.translator.tensors().read(read(name, Kind::tensor).tensors.front());
}

DType Node::dtype_attr(std::string_view name) {
  return dtype_of(int_attr(name));
}

DType Node::dtype_attr(std::string_view name, DType fallback) {
  return has_attr(name) ? dtype_attr(name) : fallback;
}

std::string Node::choice_attr(
    std::string_view name, std::string_view fallback,
    std::initializer_list<std::pair<std::string_view, std::string_view>> choices) {
  const std::string given = string_attr(name, fallback);
  for (const auto& [theirs, ours] : choices) {
    if (theirs == given) return std::string(ours);
  }
  unsupported("{} = '{}' is not supported", name, given);
}

const TypeProto& Node::type_attr(std::string_view name) {
  return read(name, Kind::type).types.front();
}

const GraphProto& Node::graph_attr(std::string_view name) {
  return read(name, Kind::graph).graphs.front();
}

std::vector<Binding> Node::add_subgraph(std::string_view name, const std::vector<Binding>& inputs) {
  const GraphProto& body = graph_attr(name);
  const Scope& outer = *find(name)->scope;
  Scope scope{.translator = outer.translator,
              .opset = outer.opset,
              .outer = &outer,
              .caller = outer.caller,
              .function = outer.function,
              .label_prefix = outer.label_prefix,
              .depth = scope_.depth + 1};
  // Old files list a sub-graph's initializers after its true inputs.
  const auto is_initialized = [&](const ValueInfoProto& input) {
    return std::ranges::count(body.initializers, input.name, &TensorProto::name) > 0;
  };
  REQUIRE_TRUE(
      inputs.size() <= body.inputs.size() &&
          std::all_of(body.inputs.begin() + std::ssize(inputs), body.inputs.end(), is_initialized),
      "{} must have {} inputs, got {}", name, inputs.size(), body.inputs.size());
  for (size_t k = 0; k < inputs.size(); ++k) scope.define(body.inputs[k].name, inputs[k]);
  std::vector<Binding> outputs = scope.translator.add_body(body, scope);
  for (const Binding& output : outputs) {
    REQUIRE_TRUE(output.value.defined(), "an output of {} has no value", name);
  }
  return outputs;
}

void Node::check_complete() const {
  for (const Attr& attribute : attributes_) {
    if (!attribute.read) unsupported("the attribute '{}' is not supported", attribute.name);
  }
  for (int index = 0; index < output_count(); ++index) {
    if (wants_output(index) && !outputs_[index].value.defined()) {
      unsupported("output {} is not supported", index);
    }
  }
}

Rules::Rule same_inputs(std::string op, Attributes attributes) {
  return [op = std::move(op), attributes = std::move(attributes)](Node& node) {
    node.set_outputs(node.ops(op, node.inputs(), attributes));
  };
}

}  // namespace ndops::onnx
