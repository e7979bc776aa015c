// Work that need not be done, or not twice.

#include <map>
#include <string>
#include <unordered_map>

#include "graph/inference.h"
#include "graph/intrinsics.h"
#include "graph/rewrite/passes.h"

namespace ndops::graph {
namespace {

/// A huge result of small inputs, such as a fill, is better made by each run than kept for good.
bool is_worth_keeping(const Inspector& graph, const Node& node, ValueId output) {
  constexpr int64_t kAlwaysKept = 1 << 22;
  constexpr int64_t kMaxGrowth = 8;
  const int64_t count = element_count(graph.shape(output));
  int64_t read = 0;
  for (const ValueId id : node.inputs) {
    if (id != kNoValue && graph.is_constant(id))
      read = std::max(read, element_count(graph.shape(id)));
  }
  return count <= kAlwaysKept || count / kMaxGrowth <= read;
}

}  // namespace

int64_t fold_constants(Editor& graph) {
  int64_t folded = 0;
  for (ValueId id = 0, end = graph.ir().value_count(); id < end; ++id) {
    const Node& node = graph.node(id);
    if (!graph.is_constant(id) || is_source(*node.op) || !is_worth_keeping(graph, node, id))
      continue;
    graph.replace(id, graph.constant_for(id));
    ++folded;
  }
  return folded;
}

int64_t merge_common_nodes(Editor& graph) {
  const Ir& ir = graph.ir();
  ValueIds kept(ir.value_count());
  std::unordered_map<std::string, const Node*> seen;
  std::vector<uint64_t> operands;
  int64_t merged = 0;
  for (const Node& node : ir.nodes()) {
    for (const ValueId id : node.outputs) kept[id] = id;
    if (node.op == &intrinsics().placeholder || !node.bodies.empty()) continue;
    operands.assign(1, node.outputs.size());
    for (const ValueId id : node.inputs) operands.push_back(id == kNoValue ? id : kept[id]);
    if (node.op->commutative && operands[1] > operands[2]) std::swap(operands[1], operands[2]);
    if (node.op == &intrinsics().constant) operands[0] = ir.value(node.outputs[0]).constant->id();
    const auto [first, is_new] = seen.emplace(call_key(*node.op, node.attributes, operands), &node);
    if (is_new) continue;
    for (size_t k = 0; k < node.outputs.size(); ++k) {
      graph.replace(node.outputs[k], kept[node.outputs[k]] = first->second->outputs[k]);
    }
    ++merged;
  }
  return merged;
}

int64_t nest_concats(Editor& graph) {
  // From the parts followed by the axis, to the result.
  std::map<ValueIds, ValueId> joined;
  int64_t nested = 0;
  for (NodeId id = 0, end = graph.ir().node_count(); id < end; ++id) {
    if (graph.ir().node(id).op->name != "concat") continue;
    const Node node = graph.ir().node(id);
    if (!is_static_op(graph.ir(), node)) continue;
    const int axis = normalize_axis(node.attribute<int64_t>("axis"), graph.rank(node.outputs[0]));
    ValueIds key = node.inputs;
    key.push_back(axis);
    joined.emplace(key, node.outputs[0]);
    key.erase(key.end() - 2);
    if (const auto earlier = joined.find(key); earlier != joined.end()) {
      graph.stand_for(node);
      graph.replace(node.outputs[0],
                    graph.op("concat", {earlier->second, node.inputs.back()}, node.attributes));
      ++nested;
    }
  }
  return nested;
}

}  // namespace ndops::graph
