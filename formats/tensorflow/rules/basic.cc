// Inputs, constants, and the ops that only pass values on or check them.

#include "formats/tensorflow/importer.h"
#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

void constant(Node& node) {
  node.set_output(node.constant(node.attr<Tensor>("value")));
}

Placeholder declared_placeholder(const Node& node) {
  auto shape = node.attr<std::optional<Shape>>("shape", std::nullopt);
  // Up to this version, and in files that give none, an unknown rank was written as a scalar.
  constexpr int64_t kLastAmbiguousVersion = 21;
  if (shape && shape->empty() && node.importer().producer_version() <= kLastAmbiguousVersion) {
    shape.reset();
  }
  return {.name = std::string(node.name()), .type = {node.attr<DType>("dtype"), shape}};
}

void placeholder(Node& node) {
  // Freezing leaves these behind, unconnected, when it copies a loop. Some would hold lists.
  if (node.name().find("unused_control_flow_input") != std::string_view::npos) return;
  node.set_output(node.graph().placeholder(declared_placeholder(node)));
}

/// Only one outside functions, with a constant default, can be fed.
void placeholder_with_default(Node& node) {
  Placeholder placeholder = declared_placeholder(node);
  if (!node.importer().is_in_function()) {
    placeholder.default_value = node.graph().evaluate(node.input(0));
  }
  node.set_output(placeholder.default_value.defined() ? node.graph().placeholder(placeholder)
                                                      : node.input(0));
}

void first_input(Node& node) {
  node.set_output(node.input(0));
}

void all_inputs(Node& node) {
  node.set_outputs(node.inputs());
}

void nothing(Node& /*node*/) {}

void assertion(Node& node) {
  node.set_effect(dataflow::assertion(node, node.input(0), node.inputs(1, node.input_count() - 1)));
}

void ensure_shape(Node& node) {
  const Value x = node.input(0);
  const auto shape = node.attr<std::optional<Shape>>("shape");
  if (!shape || node.is_list(x)) return node.set_output(x);
  const auto check = [&](Value actual, Value expected) {
    return node.op("assert_true", {node.op("equal", {node.cast(actual, DType::int64), expected})},
                   {{"message", fmt::format("the shape must be {}", *shape)}});
  };
  const Value has_rank = check(node.op("rank", {x}), node.integer(shape->size()));
  const Value sizes =
      node.cast(dataflow::after(node, node.op("shape_of", {x}), {has_rank}), DType::int64);
  const Value wanted = node.integers({shape->begin(), shape->end()});
  const Value is_open = node.op("less", {wanted, node.integer(0)});
  const Value has_sizes = check(sizes, node.op("select", {is_open, sizes, wanted}));
  node.set_output(dataflow::after(node, x, {has_sizes}));
  node.set_effect(has_sizes);
}

const Rules::Registration kBasicRules{
    {"Assert", assertion},
    {"Const", constant},
    {"ControlTrigger", nothing},
    {"DebugGradientIdentity", first_input},
    {"DeepCopy", first_input},
    {"EnsureShape", ensure_shape},
    {"GuaranteeConst", first_input},
    {"HostConst", constant},
    {"IdentityN", all_inputs},
    {"NoOp", nothing},
    {"Placeholder", placeholder},
    {"PlaceholderV2", placeholder},
    {"PlaceholderWithDefault", placeholder_with_default},
    {"PreventGradient", first_input},
    {"Print", first_input},
    {"PrintV2", nothing},
    {"Snapshot", first_input},
    {"StopGradient", first_input},
};

}  // namespace
}  // namespace ndops::tensorflow
