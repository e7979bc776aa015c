#include <algorithm>

#include "graph/intrinsics.h"
#include "graph/match/pattern_plan.h"

namespace ndops {
namespace graph {
namespace {

/// The search recurses once a node.
constexpr size_t kMaxNodes = 256;

/// The node that has the fewest candidates once the values in `bound` are.
PatternPlan::Step best_next(const Ir& ir, const std::vector<NodeId>& waiting,
                            const std::vector<bool>& bound) {
  PatternPlan::Step best{waiting.back(), PatternPlan::Source::anywhere, kNoValue};
  for (const NodeId id : waiting) {
    for (const ValueId output : ir.node(id).outputs) {
      if (bound[output]) return {id, PatternPlan::Source::producer, output};
    }
    for (const ValueId input : ir.node(id).inputs) {
      if (input != kNoValue && bound[input] && ir.producer(input).op != &intrinsics().constant) {
        best = {id, PatternPlan::Source::users, input};
      }
    }
  }
  return best;
}

}  // namespace

PatternPlan::PatternPlan(const Graph& graph, const std::vector<Wildcard>& wildcards)
    : builder(Builder::of(graph)), use_counts(builder.ir.value_count()) {
  const Ir& ir = builder.ir;
  REQUIRE_TRUE(!ir.results.empty(), "a pattern needs an output");
  const std::vector<bool> needed = ir.nodes_needed_for(ir.results);
  std::vector<NodeId> waiting;
  for (NodeId id = 0; id < ir.node_count(); ++id) {
    if (!needed[id]) continue;
    const Node& node = ir.node(id);
    REQUIRE_TRUE(node.bodies.empty(), "a pattern cannot hold branches or loops");
    if (node.op == &intrinsics().placeholder) inputs.push_back(node.outputs[0]);
    if (!is_source(*node.op)) waiting.push_back(id);
    for (const ValueId input : node.inputs) {
      if (input != kNoValue) ++use_counts[input];
    }
  }
  REQUIRE_TRUE(waiting.size() <= kMaxNodes, "a pattern may have {} nodes, got {}", kMaxNodes,
               waiting.size());
  for (const ValueId id : ir.results) {
    REQUIRE_TRUE(!is_source(*ir.producer(id).op), "an op must make each output of a pattern");
    has_one_last_node &= ir.value(id).producer == ir.value(ir.results[0]).producer;
  }

  std::vector<bool> bound(ir.value_count());
  while (!waiting.empty()) {
    const Step& step = steps.emplace_back(best_next(ir, waiting, bound));
    std::erase(waiting, step.node);
    for (const ValueIds* ids : {&ir.node(step.node).inputs, &ir.node(step.node).outputs}) {
      for (const ValueId id : *ids) {
        if (id != kNoValue) bound[id] = true;
      }
    }
  }

  for (const auto& [value, attribute] : wildcards) {
    const NodeId node = ir.value(builder.id_of(value)).producer;
    const auto step = std::ranges::find(steps, node, &Step::node);
    REQUIRE_TRUE(step != steps.end(), "a wildcard names a value that no op of the pattern makes");
    if (attribute.empty()) {
      step->has_any_arguments = true;
    } else {
      ir.node(node).find_attribute(attribute);
      step->open_attributes.push_back(attribute);
    }
  }
}

}  // namespace graph

Pattern::Pattern(const Graph& graph, const std::vector<Wildcard>& wildcards)
    : plan_(std::make_shared<graph::PatternPlan>(graph, wildcards)) {}

Value Match::operator[](Value of_pattern) const {
  const auto found = std::ranges::find(values, of_pattern, &Binding::pattern);
  REQUIRE_TRUE(found != values.end(), "the value is not one of the pattern's");
  return found->graph;
}

}  // namespace ndops
