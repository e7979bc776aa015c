#include "ndops/graph.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "graph/builder.h"
#include "graph/intrinsics.h"
#include "graph/run/stages.h"
#include "graph/splice.h"
#include "graph/value_type.h"

namespace ndops {

using graph::Builder;
using graph::kNoValue;
using graph::ValueId;
using graph::ValueIds;

namespace {

/// A tensor on the CPU that the caller cannot change.
Tensor kept(const Tensor& tensor) {
  REQUIRE_TRUE(tensor.defined(), "the tensor is undefined");
  if (!tensor.device().is_cpu()) return tensor.to({});
  return tensor.is_writable() || !tensor.is_contiguous() ? tensor.clone() : tensor;
}

Tensor read_only(const Tensor& tensor) {
  if (tensor.dtype() == DType::string) return tensor.clone();
  const Tensor dense = tensor.contiguous();
  return Tensor::wrap(const_cast<std::byte*>(dense.bytes()), dense.dtype(), dense.shape(),
                      Access::read_only, [dense] {});
}

void require_free(const Builder& builder, std::string_view name, ValueId id) {
  REQUIRE_TRUE(!name.empty(), "a name must not be empty");
  const auto found = builder.names.find(name);
  REQUIRE_TRUE(found == builder.names.end() || found->second == id, "the name '{}' is taken", name);
}

/// `value`, checked to have the placeholder's type now or else when it runs. The check also marks
/// where a stage begins, so the input of a network has one unless its shape is known.
Value bound_to(Graph& target, const Placeholder& placeholder, Value value, bool is_network) {
  const ValueType type = target.type(value);
  REQUIRE_TRUE(graph::may_be(type, placeholder.type), "the input '{}' must be {}, got {}",
               placeholder.name, placeholder.type, type);
  const std::optional<Shape>& shape = placeholder.type.shape;
  const bool may_be_open = is_network && type.dtype && !type.is_list && !type.is_static() &&
                           target.node(value).op != "placeholder";
  if (!may_be_open && (!shape || graph::implies(type, placeholder.type))) return value;
  if (!shape) return target.op("expect_shape", {value}, {{"any_rank", true}});
  return target.op("expect_shape", {value}, {{"shape", IntList(shape->begin(), shape->end())}});
}

}  // namespace

Graph::Graph() : builder_(std::make_unique<Builder>()) {}
Graph::Graph(Graph&&) noexcept = default;
Graph& Graph::operator=(Graph&&) noexcept = default;
Graph::~Graph() = default;

Value Graph::placeholder(const Placeholder& placeholder) {
  builder_->require_outermost("a placeholder");
  require_free(*builder_, placeholder.name, kNoValue);
  Placeholder own = placeholder;
  if (own.type.is_list) own.type.shape.reset();
  Shape known = own.type.shape.value_or(Shape{});
  std::ranges::replace(known, kUnknownSize, int64_t{1});
  element_count(known);
  if (own.default_value.defined()) {
    REQUIRE_TRUE(graph::may_be(graph::type_of(own.default_value.spec()), own.type),
                 "the default of '{}' must be {}, got {}", own.name, own.type,
                 own.default_value.spec());
    own.default_value = read_only(kept(own.default_value));
  }
  const ValueId id = builder_->ir.add_placeholder(own.type, own.name);
  builder_->ir.parameters.push_back(id);
  builder_->names.emplace(own.name, id);
  builder_->placeholders.push_back(std::move(own));
  return builder_->handle(id);
}

Value Graph::constant(const Tensor& tensor) {
  return builder_->handle(builder_->ir.add_constant(builder_->ir.pool()->given(kept(tensor))));
}

Values Graph::add(std::string_view op, std::span<const Value> inputs, const Attributes& attributes,
                  int output_count) {
  graph::Node node{
      .op = &graph::find_graph_op(op), .attributes = attributes, .label = builder_->label};
  node.inputs.reserve(inputs.size());
  for (const Value input : inputs) {
    node.inputs.push_back(input.defined() ? builder_->id_of(input) : kNoValue);
  }
  return builder_->handles(
      builder_->ir.add(std::move(node), output_count, builder_->on_misfit()).outputs);
}

Values Graph::include(const Graph& other, const std::map<std::string, Value>& inputs,
                      std::string_view prefix) {
  REQUIRE_TRUE(&other != this, "a graph cannot include itself");
  const Builder& source = *other.builder_;
  source.require_outermost("a graph that is still being built");
  if (!prefix.empty()) builder_->require_outermost("a name");
  const bool is_network = std::ranges::any_of(source.ir.nodes(), graph::is_layer);
  std::vector<std::string> known;
  ValueIds arguments;
  for (const Placeholder& placeholder : source.placeholders) {
    known.push_back(placeholder.name);
    Value argument;
    if (const auto found = inputs.find(placeholder.name); found != inputs.end()) {
      argument = bound_to(*this, placeholder, found->second, is_network);
    } else if (placeholder.default_value.defined()) {
      argument = constant(placeholder.default_value);
    }
    arguments.push_back(argument.id);
  }
  for (const auto& [name, value] : inputs) {
    REQUIRE_TRUE(std::ranges::count(known, name) > 0, "the graph has no input '{}'{}", name,
                 suggest_nearest(name, known));
  }
  const ValueIds moved = graph::splice(builder_->ir, source.ir, arguments, source.ir.results,
                                       {.on_misfit = builder_->on_misfit()});
  std::map<std::string, ValueId, std::less<>> new_names;
  for (const auto& [name, id] : source.names) {
    if (prefix.empty() || moved[id] == kNoValue) continue;
    require_free(*builder_, std::string(prefix) + name, moved[id]);
    new_names.emplace(std::string(prefix) + name, moved[id]);
  }
  builder_->names.merge(new_names);
  Values results;
  for (const ValueId id : source.ir.results) results.push_back(builder_->handle(moved[id]));
  return results;
}

void Graph::add_name(std::string_view name, Value value) {
  builder_->require_outermost("a name");
  const ValueId id = builder_->id_of(value);
  require_free(*builder_, name, id);
  builder_->names.emplace(name, id);
}

void Graph::add_output(std::string_view name, Value value) {
  add_name(name, value);
  builder_->outputs.emplace_back(name);
  builder_->ir.results.push_back(value.id);
}

Value Graph::value(std::string_view name) const {
  return builder_->handle(builder_->named(name));
}

bool Graph::has_value(std::string_view name) const {
  return builder_->names.contains(name);
}

std::vector<Placeholder> Graph::placeholders() const {
  return builder_->placeholders;
}

const std::vector<std::string>& Graph::outputs() const {
  return builder_->outputs;
}

std::vector<std::string> Graph::names() const {
  std::vector<std::string> all;
  all.reserve(builder_->names.size());
  for (const auto& entry : builder_->names) all.push_back(entry.first);
  return all;
}

ValueType Graph::type(Value value) const {
  return builder_->ir.value(builder_->id_of(value)).type;
}

Tensor Graph::evaluate(Value value) const {
  const graph::ConstantPtr& constant = builder_->ir.value(builder_->id_of(value)).constant;
  return constant ? read_only(*constant->get()) : Tensor();
}

NodeInfo Graph::node(Value value) const {
  const graph::Node& node = builder_->ir.producer(builder_->id_of(value));
  return {node.op->name, builder_->handles(node.inputs), builder_->handles(node.outputs),
          node.attributes, node.label};
}

AttrValue Graph::attribute(Value value, std::string_view name) const {
  const graph::Node& node = builder_->ir.producer(builder_->id_of(value));
  const AttrValue* found = node.find_attribute(name);
  const auto port = std::ranges::find(node.op->inputs, name, &PortDef::name);
  const bool is_input = port != node.op->inputs.end() && port->sets_attribute &&
                        node.input(port - node.op->inputs.begin()) != kNoValue;
  REQUIRE_TRUE(found != nullptr && !is_input, "the attribute {} of {} is known only when it runs",
               name, node.op->name);
  return *found;
}

void Graph::set_label(std::string_view label) {
  builder_->label = label;
}

std::map<std::string, std::string>& Graph::metadata() {
  return builder_->metadata;
}

const std::map<std::string, std::string>& Graph::metadata() const {
  return builder_->metadata;
}

}  // namespace ndops
