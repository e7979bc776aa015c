// Random numbers. ONNX leaves the generator open, so only a node with a seed asks for what an op
// without state can give: the same numbers at every run.

#include <bit>
#include <utility>

#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

Attributes seeded(Node& node, DType usual_dtype) {
  if (!node.has_attr("seed")) unsupported("without a seed, it needs new numbers at every run");
  return {{"seed", std::bit_cast<int64_t>(node.float_attr("seed"))},
          {"dtype", node.dtype_attr("dtype", usual_dtype)}};
}

/// The ops whose names end in Like take the shape, and by default the dtype, of their input.
void fill(Node& node, std::string_view op, const Attributes& parameters) {
  const bool is_like = node.op_type().ends_with("Like");
  Attributes attributes = seeded(node, is_like ? node.dtype(node.input(0)) : DType::float32);
  attributes.insert(attributes.end(), parameters.begin(), parameters.end());
  const Value shape =
      is_like ? node.op("shape_of", {node.input(0)}) : node.integers(node.ints_attr("shape"));
  node.set_output(node.op(op, {shape}, attributes));
}

void uniform(Node& node) {
  fill(node, "random_uniform",
       {{"min", node.float_attr("low", 0)}, {"max", node.float_attr("high", 1)}});
}

void normal(Node& node) {
  fill(node, "random_normal",
       {{"mean", node.float_attr("mean", 0)}, {"stddev", node.float_attr("scale", 1)}});
}

void bernoulli(Node& node) {
  const Value chances = node.input(0);
  Attributes attributes = seeded(node, node.dtype(chances));
  const auto dtype = std::get<DType>(std::exchange(attributes.back().value, DType::float64));
  const Value fractions = node.op("random_uniform", {node.op("shape_of", {chances})}, attributes);
  node.set_output(node.cast(node.op("less", {fractions, chances}), dtype));
}

void multinomial(Node& node) {
  Attributes attributes = seeded(node, DType::int32);
  attributes.push_back({"samples", node.int_attr("sample_size", 1)});
  node.set_output(node.op("random_multinomial", {node.input(0)}, attributes));
}

const Rules::Registration kRandomRules{
    {"Bernoulli", bernoulli},     {"Multinomial", multinomial}, {"RandomNormal", normal},
    {"RandomNormalLike", normal}, {"RandomUniform", uniform},   {"RandomUniformLike", uniform},
};

}  // namespace
}  // namespace ndops::onnx
