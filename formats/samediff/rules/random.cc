// Random numbers, which follow libnd4j's distributions but not its generator.

#include "formats/samediff/rules/random.h"

#include <algorithm>

#include "formats/samediff/node.h"
#include "formats/samediff/op_names.h"
#include "ndops/op_def.h"

namespace ndops::samediff {
namespace {

/// Adds the op with the run's seed plus `own_seed`. The node's name sets its numbers apart.
Value draw(const Node& node, std::string_view op, Values inputs, Attributes attributes = {},
           int64_t own_seed = 0) {
  if (!node.graph().has_value(kSeedPlaceholder)) {
    unsupported("random numbers in a graph with a loop are not supported: they would repeat");
  }
  const std::vector<PortDef>& ports = find_op(op).inputs;
  inputs.resize(std::ranges::find(ports, "seed", &PortDef::name) - ports.begin());
  inputs.push_back(node.op("add", {node.graph().value(kSeedPlaceholder), node.integer(own_seed)}));
  attributes.push_back({"counter", IntList{0, name_hash(node.operation().name)}});
  return node.op(op, inputs, attributes);
}

/// ND4J's users often keep sizes as floats.
Value sizes(const Node& node, int input) {
  return node.cast(node.input(input), DType::int64);
}

Attribute dtype(const Node& node, DType usual = DType::float32) {
  return {"dtype", node.output_dtype(usual)};
}

/// An op of a shape and of the float arguments.
Rules::Rule filled(std::string_view op, std::vector<std::string> parameters) {
  return [op, parameters = std::move(parameters)](Node& node) {
    Attributes attributes{dtype(node)};
    for (int k = 0; k < std::ssize(parameters); ++k) {
      attributes.push_back({parameters[k], node.float_arg(k)});
    }
    node.set_output(draw(node, op, {sizes(node, 0)}, attributes));
  };
}

void uniform(Node& node) {
  const auto bound = [&](int k) {
    return node.input_count() == 3 ? node.input(k + 1)
                                   : node.scalar(node.float_arg(k, k), DType::float64);
  };
  const DType asked = node.int_args().empty() ? DType::float32 : dtype_from_number(node.int_arg(0));
  node.set_output(
      draw(node, "random_uniform", {sizes(node, 0), bound(0), bound(1)}, {dtype(node, asked)}));
}

void gamma(Node& node) {
  const Value alpha = node.float_input(1);
  node.set_output(draw(node, "random_gamma", {alpha, node.optional_input(2), sizes(node, 0)},
                       {dtype(node, node.dtype(alpha))}, node.int_arg(0, 0)));
}

void poisson(Node& node) {
  node.set_output(draw(node, "random_poisson", {node.input(1), sizes(node, 0)}, {dtype(node)},
                       node.int_arg(0, 0)));
}

/// The argument is the batch's axis, which is the last unless it says otherwise.
void multinomial(Node& node) {
  const bool is_batch_first = normalize_axis(node.int_arg(0, -1), 2) == 0;
  const auto arranged = [&](Value x) { return is_batch_first ? x : node.op("permute", {x}); };
  node.set_output(
      arranged(draw(node, "random_multinomial", {arranged(node.input(0)), sizes(node, 1)})));
}

void crop(Node& node) {
  node.set_output(
      draw(node, "random_crop", {node.input(0), sizes(node, 1)}, {}, node.int_arg(0, 0)));
}

Value dropped(const Node& node) {
  const Value noise_shape = node.input_count() > 1 ? sizes(node, 1) : Value();
  return draw(node, "dropout", {node.float_input(0), Value(), noise_shape},
              {{"keep_probability", node.float_arg(0)}}, node.int_arg(0, 0));
}

/// What is kept is not scaled.
void plain_dropout(Node& node) {
  const Value x = node.input(0);
  const Value kept = draw(node, "random_bernoulli", {node.op("shape_of", {x})},
                          {{"probability", node.float_arg(0)}, {"dtype", DType::boolean}});
  node.emit("select", {kept, x, node.scalar_like(0, x)});
}

const Rules::Registration kRandomRules{
    {"dropout", [](Node& node) { node.set_output(dropped(node)); }},
    {"random DropOut", plain_dropout},
    {"random DropOutInverted", [](Node& node) { node.set_output(dropped(node)); }},
    {"random_bernoulli", filled("random_bernoulli", {"probability"})},
    {"random_crop", crop},
    {"random_exponential", filled("random_exponential", {"rate"})},
    {"random_gamma", gamma},
    {"random_multinomial", multinomial},
    {"random_normal", filled("random_normal", {"mean", "stddev"})},
    {"random_poisson", poisson},
    {"random_shuffle",
     [](Node& node) { node.set_output(draw(node, "random_shuffle", {node.input(0)})); }},
    {"randomuniform", uniform},
};

}  // namespace
}  // namespace ndops::samediff
