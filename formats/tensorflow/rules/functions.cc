// TensorFlow 2's control flow, whose branches and bodies are functions.

#include "formats/tensorflow/importer.h"
#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

void call(Node& node) {
  const dataflow::Result result = node.importer().call(node.attr<std::string>("f"), node.inputs());
  node.set_outputs(result.outputs);
  node.set_effect(result.effect);
}

/// A scalar is true unless it is zero or empty text, and any other tensor if it has elements.
Value truth_of(const Node& node, Value x) {
  const std::optional<int> rank = node.known_rank(x);
  const DType dtype = node.dtype(x);
  // Nearly all conditions are bools that only lack a known rank, and the engine checks their size.
  if (dtype == DType::boolean && rank.value_or(0) == 0) return x;
  const auto is_set = [&](Value value) {
    const Value zero = node.dtype(value) == DType::string
                           ? node.constant(Tensor::scalar(std::string()))
                           : node.scalar_like(0, value);
    return node.op("not_equal", {value, zero});
  };
  return node.graph().if_else(
      is_set(node.op("rank", {x})), [&] { return Values{is_set(node.op("size", {x}))}; },
      [&] { return Values{is_set(x)}; })[0];
}

void choose_function(Node& node, Value index, const std::vector<std::string>& functions) {
  const Values arguments = node.inputs(1, node.input_count() - 1);
  bool has_effect = false;
  Values results = dataflow::choose_branch(node, index, std::ssize(functions), [&](int k) {
    dataflow::Result result = node.importer().call(functions[k], arguments);
    has_effect |= result.effect.defined();
    result.outputs.push_back(result.effect.defined() ? result.effect : node.boolean(true));
    return result.outputs;
  });
  if (has_effect) node.set_effect(results.back());
  results.pop_back();
  node.set_outputs(results);
}

void if_else(Node& node) {
  choose_function(node, truth_of(node, node.input(0)),
                  {node.attr<std::string>("else_branch"), node.attr<std::string>("then_branch")});
}

void case_of(Node& node) {
  choose_function(node, node.input(0), node.attr<std::vector<std::string>>("branches"));
}

void while_loop(Node& node) {
  const auto body = node.attr<std::string>("body");
  // All that a body captures comes as a variable. Seen as itself, weights stay constants.
  const std::vector<bool> is_invariant = node.importer().passes_through(body);
  bool has_effect = false;
  const auto call_with = [&](const std::string& function, Values state) {
    for (size_t k = 0; k < std::min(state.size(), is_invariant.size()); ++k) {
      if (is_invariant[k]) state[k] = node.inputs()[k];
    }
    const dataflow::Result result = node.importer().call(function, state);
    has_effect |= result.effect.defined();
    return result.outputs;
  };
  const Values last = node.graph().while_loop(
      node.inputs(),
      [&](const Values& state) {
        const Values results = call_with(node.attr<std::string>("cond"), state);
        REQUIRE_TRUE(results.size() == 1, "its condition gives {} results", results.size());
        return truth_of(node, results[0]);
      },
      [&](const Values& state) { return call_with(body, state); });
  node.set_outputs(last);
  if (has_effect) node.set_effect(dataflow::after(node, node.boolean(true), last));
}

const Rules::Registration kFunctionsRules{
    {"Case", case_of},
    {"If", if_else},
    {"PartitionedCall", call},
    {"StatefulPartitionedCall", call},
    {"StatelessCase", case_of},
    {"StatelessIf", if_else},
    {"StatelessWhile", while_loop},
    {"ToBool", [](Node& node) { node.set_output(truth_of(node, node.input(0))); }},
    {"While", while_loop},
};

}  // namespace
}  // namespace ndops::tensorflow
