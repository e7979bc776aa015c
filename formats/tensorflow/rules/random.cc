// The stateless random ops, which give TensorFlow's own numbers. The others need a generator that
// moves on from run to run, even if they have a seed.

#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

constexpr int kPhilox = 1;
/// Which on a CPU and a GPU means Philox.
constexpr int kAnyAlgorithm = 3;

Value bits_as(const Node& node, Value x, DType dtype) {
  return node.op("bitcast", {x}, {{"dtype", dtype}});
}

/// The uint64 key and counter for a pair of seeds: one block of Philox scrambles them.
Values key_and_counter(const Node& node, Value seeds) {
  const Value words = node.op("random_bits", {Value(), Value(), node.cast(seeds, DType::int64)},
                              {{"shape", IntList{2, 2}}, {"seed", int64_t{0x02461e293ec8f720}}});
  const Values halves = node.ops("split", {bits_as(node, words, DType::uint64)}, {{"count", 2}}, 2);
  return {halves[0], node.op("concat", {node.op("zeros_as", {halves[1]}), halves[1]})};
}

void draw(Node& node, std::string_view op, const Values& state) {
  const auto dtype = node.attr<DType>("dtype", DType::float32);
  if (dtype != DType::float32 && dtype != DType::float64) unsupported("{} is not supported", dtype);
  node.emit(op,
            {node.input(0), Value(), Value(), bits_as(node, state[0], DType::int64),
             bits_as(node, state[1], DType::int64)},
            {{"dtype", dtype}});
}

Rules::Rule from_seeds(std::string_view op) {
  return [op](Node& node) { draw(node, op, key_and_counter(node, node.input(1))); };
}

Rules::Rule from_state(std::string_view op) {
  return [op](Node& node) {
    const int64_t algorithm = node.required_integer(node.input(3), "the algorithm");
    if (algorithm != kPhilox && algorithm != kAnyAlgorithm) {
      unsupported("the algorithm {} is not supported; Philox is", algorithm);
    }
    draw(node, op, node.inputs(1, 2));
  };
}

Value algorithm(const Node& node) {
  return node.scalar(kPhilox, DType::int32);
}

void key_counter_and_algorithm(Node& node) {
  const Values state = key_and_counter(node, node.input(0));
  node.set_outputs({state[0], state[1], algorithm(node)});
}

const Rules::Registration kRandomRules{
    {"StatelessRandomGetAlg", [](Node& node) { node.set_output(algorithm(node)); }},
    {"StatelessRandomGetKeyCounter",
     [](Node& node) { node.set_outputs(key_and_counter(node, node.input(0))); }},
    {"StatelessRandomGetKeyCounterAlg", key_counter_and_algorithm},
    {"StatelessRandomNormal", from_seeds("random_normal")},
    {"StatelessRandomNormalV2", from_state("random_normal")},
    {"StatelessRandomUniform", from_seeds("random_uniform")},
    {"StatelessRandomUniformV2", from_state("random_uniform")},
};

}  // namespace
}  // namespace ndops::tensorflow
