#include "graph/match/matcher.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>

#include "core/invocation.h"
#include "graph/intrinsics.h"
#include "graph/match/contraction.h"
#include "graph/value_type.h"

namespace ndops {
namespace graph {
namespace {

bool have_equal_elements(const Constant& a, const Constant& b) {
  if (a.spec() != b.spec()) return false;
  const Tensor x = a.get()->contiguous();
  const Tensor y = b.get()->contiguous();
  if (x.dtype() == DType::string) return x.to_vector<std::string>() == y.to_vector<std::string>();
  return std::memcmp(x.bytes(), y.bytes(), x.size_in_bytes()) == 0;
}

/// Whether all but the values of the inputs agree.
bool looks_like(const Node& node, const Node& wanted, const PatternPlan::Step& step) {
  if (node.op != wanted.op || node.outputs.size() != wanted.outputs.size()) return false;
  for (size_t i = 0; i < std::max(node.inputs.size(), wanted.inputs.size()); ++i) {
    if ((node.input(i) == kNoValue) == (wanted.input(i) == kNoValue)) continue;
    if (node.input(i) == kNoValue || !step.has_any_arguments ||
        detail::port_at(node.op->inputs, i).arity != Arity::optional) {
      return false;
    }
  }
  if (step.has_any_arguments || (node.attributes.empty() && wanted.attributes.empty())) return true;
  return std::ranges::all_of(node.op->attributes, [&](const AttrDef& declared) {
    const AttrValue* a = node.find_attribute(declared.name);
    const AttrValue* b = wanted.find_attribute(declared.name);
    return a == b || (a != nullptr && b != nullptr && *a == *b) ||
           std::ranges::count(step.open_attributes, declared.name) > 0;
  });
}

/// Binds the pattern's nodes in its plan's order, and backtracks when one finds no partner.
class Search {
 public:
  Search(const Builder& graph, const UseIndex& uses, const PatternPlan& plan,
         FunctionRef<bool(const Match&)> accepts)
      : graph_(graph),
        ir_(graph.ir),
        uses_(uses),
        plan_(plan),
        pattern_(plan.builder.ir),
        accepts_(accepts),
        bound_(pattern_.value_count(), kNoValue),
        is_taken_(ir_.node_count()),
        skip_(uses.entries().size() + 1) {
    std::iota(skip_.begin(), skip_.end(), 0);
    if (!plan.has_one_last_node) contraction_.emplace(ir_, uses);
  }

  std::vector<Match> all() {
    const UseIndex::Range starts = uses_.nodes(*pattern_.node(plan_.steps[0].node).op);
    for (int32_t entry = starts.begin; entry < starts.end; ++entry) {
      try_node(uses_.entries()[entry]);
    }
    return std::move(matches_);
  }

 private:
  /// The first entry from this one whose node is not taken. Remembering the way keeps the search
  /// linear where one value has thousands of users.
  int32_t next_free(int32_t entry, int32_t end) {
    int32_t found = entry;
    while (found < end && (skip_[found] != found || is_taken_[uses_.entries()[found]])) {
      found = std::max(skip_[found], found + 1);
    }
    while (entry < found) entry = std::max(std::exchange(skip_[entry], found), entry + 1);
    return found;
  }

  /// Binds the rest of the pattern, and says whether that gave a match.
  bool extend() {
    if (nodes_.size() == plan_.steps.size()) return finish();
    const PatternPlan::Step& step = plan_.steps[nodes_.size()];
    if (step.source == PatternPlan::Source::producer) {
      return try_node(ir_.value(bound_[step.link]).producer);
    }
    const OpDef& op = *pattern_.node(step.node).op;
    const auto [begin, end] = step.source == PatternPlan::Source::users
                                  ? uses_.users(bound_[step.link], op)
                                  : uses_.nodes(op);
    for (int32_t entry = next_free(begin, end); entry < end; entry = next_free(entry + 1, end)) {
      if (try_node(uses_.entries()[entry])) return true;
    }
    return false;
  }

  bool try_node(NodeId id) {
    const PatternPlan::Step& step = plan_.steps[nodes_.size()];
    const Node& wanted = pattern_.node(step.node);
    const Node& node = ir_.node(id);
    if (is_taken_[id] || is_inside(id) || !looks_like(node, wanted, step)) return false;
    const bool can_swap = node.op->commutative && node.input(0) != node.input(1);
    bool found = false;
    nodes_.push_back(id);
    for (int swaps = 0; swaps <= (can_swap ? 1 : 0) && !found; ++swaps) {
      const size_t mark = trail_.size();
      found = bind_ports(wanted, node, swaps == 1) && extend();
      for (; trail_.size() > mark; trail_.pop_back()) bound_[trail_.back()] = kNoValue;
    }
    nodes_.pop_back();
    return found;
  }

  bool bind_ports(const Node& wanted, const Node& node, bool swapped) {
    for (size_t k = 0; k < wanted.outputs.size(); ++k) {
      const ValueId own = wanted.outputs[k];
      const ValueId id = node.outputs[k];
      const bool stays_inside =
          std::ssize(uses_.users(id)) == plan_.use_counts[own] && !uses_.is_result(id);
      if ((!stays_inside && !is_output(own)) || !bind(own, id)) return false;
    }
    for (size_t i = 0; i < wanted.inputs.size(); ++i) {
      const ValueId id = node.input(swapped && i < 2 ? 1 - i : i);
      if (wanted.inputs[i] != kNoValue && !bind(wanted.inputs[i], id)) return false;
    }
    return true;
  }

  bool bind(ValueId own, ValueId id) {
    const ValueInfo& wanted = pattern_.value(own);
    const ValueInfo& value = ir_.value(id);
    const OpDef* maker = pattern_.producer(own).op;
    if (maker == &intrinsics().constant) {
      if (!value.constant || !have_equal_elements(*wanted.constant, *value.constant)) return false;
      if (bound_[own] != kNoValue) return true;
    }
    if (bound_[own] != kNoValue) return bound_[own] == id;
    if (maker == &intrinsics().placeholder && !implies(value.type, wanted.type)) return false;
    bound_[own] = id;
    trail_.push_back(own);
    return true;
  }

  bool is_inside(NodeId id) const { return std::ranges::count(nodes_, id) > 0; }
  bool is_output(ValueId own) const { return std::ranges::count(pattern_.results, own) > 0; }

  /// Whether the matched nodes read each other exactly where the pattern's do. If an input of the
  /// pattern came from inside, a replacement would depend on what it replaces.
  bool has_only_own_edges() const {
    for (size_t position = 0; position < nodes_.size(); ++position) {
      const auto inner_edges = [](const ValueIds& inputs, const auto& is_inner) {
        return std::ranges::count_if(inputs,
                                     [&](ValueId id) { return id != kNoValue && is_inner(id); });
      };
      if (inner_edges(ir_.node(nodes_[position]).inputs, [&](ValueId id) {
            return is_inside(ir_.value(id).producer);
          }) != inner_edges(pattern_.node(plan_.steps[position].node).inputs, [&](ValueId id) {
            return !is_source(*pattern_.producer(id).op);
          })) {
        return false;
      }
    }
    return true;
  }

  Match describe() const {
    const auto binding = [&](ValueId own) {
      return Binding{plan_.builder.handle(own), graph_.handle(bound_[own])};
    };
    const auto is_input = [&](ValueId own) { return std::ranges::count(plan_.inputs, own) > 0; };
    Match match;
    for (const ValueId own : plan_.inputs) match.inputs.push_back(binding(own));
    for (const ValueId own : pattern_.results) match.outputs.push_back(binding(own));
    for (ValueId own = 0; own < pattern_.value_count(); ++own) {
      if (bound_[own] == kNoValue) continue;
      match.values.push_back(binding(own));
      const Node& node = pattern_.producer(own);
      if (is_source(*node.op) || own != node.outputs[0]) continue;
      const bool is_first = std::ranges::any_of(node.inputs, is_input);
      const bool is_last =
          std::ranges::any_of(node.outputs, [&](ValueId v) { return is_output(v); });
      if (is_first) match.first_nodes.push_back(binding(own));
      if (is_last) match.last_nodes.push_back(binding(own));
      if (!is_first && !is_last) match.inner_nodes.push_back(binding(own));
    }
    return match;
  }

  bool finish() {
    if (!has_only_own_edges() || (contraction_ && !contraction_->can_merge(nodes_))) return false;
    Match match = describe();
    if (!accepts_(match)) return false;
    matches_.push_back(std::move(match));
    if (contraction_) contraction_->merge(nodes_);
    for (const NodeId id : nodes_) is_taken_[id] = true;
    return true;
  }

  const Builder& graph_;
  const Ir& ir_;
  const UseIndex& uses_;
  const PatternPlan& plan_;
  const Ir& pattern_;
  FunctionRef<bool(const Match&)> accepts_;

  /// The attempt so far: a node for each step, a value by pattern value, and the order of those.
  std::vector<NodeId> nodes_;
  ValueIds bound_;
  ValueIds trail_;

  std::vector<Match> matches_;
  std::vector<bool> is_taken_;
  std::vector<int32_t> skip_;
  std::optional<Contraction> contraction_;
};

}  // namespace

std::vector<Match> search(const Builder& graph, const UseIndex& uses, const PatternPlan& pattern,
                          FunctionRef<bool(const Match&)> accepts) {
  for (const PatternPlan::Step& step : pattern.steps) {
    const UseIndex::Range candidates = uses.nodes(*pattern.builder.ir.node(step.node).op);
    if (candidates.begin == candidates.end) return {};
  }
  return Search(graph, uses, pattern, accepts).all();
}

}  // namespace graph

std::vector<Match> find_matches(const Graph& graph, const Pattern& pattern) {
  const graph::Builder& builder = graph::Builder::of(graph);
  return graph::search(builder, graph::UseIndex(builder.ir), graph::PatternPlan::of(pattern),
                       [](const Match& /*match*/) { return true; });
}

}  // namespace ndops
