#include "graph/rewrite/sketch.h"

#include <utility>

#include "core/left_out_ops.h"
#include "graph/inference.h"
#include "graph/intrinsics.h"

namespace ndops::graph {
namespace {

bool is_known(const Ir& ir, const Match& match) {
  for (const auto* nodes : {&match.first_nodes, &match.inner_nodes, &match.last_nodes}) {
    for (const Binding& node : *nodes) {
      if (!is_static_op(ir, ir.producer(node.graph.id))) return false;
    }
  }
  return true;
}

/// Keeps the name known. Without a replacement it is never tried, so any pattern will do.
Rewrite never_matching(std::string name) {
  Graph graph;
  graph.add_output("result", graph.op("permute", {graph.placeholder({.name = "x"})}));
  return {std::move(name), Pattern(graph), {}, {}};
}

}  // namespace

Value Sketch::any() {
  return graph_.placeholder({.name = std::to_string(inputs_++)});
}

Value Sketch::op(std::string_view name, std::initializer_list<Value> inputs,
                 const Attributes& required) {
  can_match_ = can_match_ && !is_left_out(name);
  if (!can_match_) return any();
  return wildcards_.emplace_back(graph_.op(name, inputs, required)).node;
}

Rewrite Sketch::rewrite(std::string name, Value result, Guard guard, Replacement replacement) {
  if (!can_match_) return never_matching(std::move(name));
  graph_.add_output("result", result);
  return {std::move(name), Pattern(graph_, wildcards_),
          [guard = std::move(guard), needs_shapes = needs_shapes_](const Graph& graph,
                                                                   const Match& match) -> Refusal {
            const Ir& ir = Builder::of(graph).ir;
            if (needs_shapes && !is_known(ir, match))
              return "its shapes are known only when it runs";
            return guard(Inspector(ir), Bound(match));
          },
          [replacement = std::move(replacement)](Graph& graph, const Match& match) {
            Editor editor(Builder::of(graph));
            return Values{Builder::of(graph).handle(replacement(editor, Bound(match)))};
          }};
}

}  // namespace ndops::graph
