// Assertions, lists, and ops that only pass values on.

#include "formats/samediff/node.h"

namespace ndops::samediff {
namespace {

void pass_on(Node& node) {
  node.set_outputs(node.inputs());
}

void assertion(Node& node) {
  const Values data(node.inputs().begin() + std::min(node.input_count(), 1), node.inputs().end());
  node.set_effect(dataflow::assertion(node, node.cast(node.input(0), DType::boolean), data));
}

// As in TensorFlow, the "flow" that orders a list's ops stands for the list itself, and the handle
// is not needed. Graphs built in Java may leave the flow out and rely on the order of their nodes.

const Attributes kGrow{{"grow", true}};

Value list_at(const Node& node, int index) {
  const Value flow = node.optional_input(index);
  if (!flow.defined() || !node.is_list(flow)) {
    unsupported("a list is supported only where each op takes the flow of the one before");
  }
  return flow;
}

void create_list(Node& node) {
  const IntList& dtypes = node.operation().dtypes;
  const DType dtype = dtypes.empty() ? DType::float32 : dtype_from_number(dtypes[0]);
  const Value list = node.op("list_empty", {node.input_or_int_arg(0, 0, 0)}, {{"dtype", dtype}});
  node.set_outputs({node.boolean(true), list});
}

/// The node's inputs are the handle, `count` operands and the flow.
Rules::Rule list_op(std::string_view op, int count, const Attributes& attributes = {}) {
  return [=](Node& node) {
    Values inputs{list_at(node, count + 1)};
    for (int k = 1; k <= count; ++k) inputs.push_back(node.input(k));
    node.emit(op, inputs, attributes);
  };
}

/// Java asks for all the elements by the index -1.
void gather_list(Node& node) {
  const Value list = list_at(node, 2);
  if (node.known_integers(node.input(1)) == IntList{-1}) return node.emit("list_stack", {list});
  node.emit("list_gather", {list, node.input(1)});
}

void split_list(Node& node) {
  list_at(node, 3);
  node.emit("list_split", {node.input(1), node.input(2)});
}

const Rules::Registration kControlRules{
    {"Assert", assertion},
    {"create_list", create_list},
    {"gather_list", gather_list},
    {"identity", pass_on},
    {"identity_n", pass_on},
    {"noop", [](Node& /*node*/) {}},
    {"read_list", list_op("list_get", 1)},
    {"scatter_list", list_op("list_scatter", 2, kGrow)},
    {"size_list", list_op("list_size", 0)},
    {"split_list", split_list},
    {"stack_list", list_op("list_concat", 0)},
    {"stop_gradient", pass_on},
    {"write_list", list_op("list_set", 2, kGrow)},
};

}  // namespace
}  // namespace ndops::samediff
