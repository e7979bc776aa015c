// Finds the branches and loops. A switch adds a condition to all that is downstream of one of its
// outputs, and a merge takes away the one on which its inputs differ:
//
//     x -> switch(p) -:1-> a {p} --+-> merge {}
//                    -:0-> b {!p} -+

#include "formats/dataflow/structure.h"

#include <algorithm>
#include <iterator>

#include "formats/dataflow/order.h"

namespace ndops::dataflow {
namespace {

using importer::unsupported;

/// Raising recurses once a level.
constexpr size_t kMaxNesting = 200;

Guard joined(const Guard& a, const Guard& b) {
  Guard both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

Guard without(const Guard& a, const Guard& b) {
  Guard rest;
  std::ranges::set_difference(a, b, std::back_inserter(rest));
  return rest;
}

bool never_holds(const Guard& guard) {
  return std::ranges::adjacent_find(guard, {}, &Condition::selector) != guard.end();
}

class Finder {
 public:
  Finder(const std::vector<Node>& nodes, Structure& structure)
      : nodes_(nodes), found_(structure), origins_(nodes.size()), inner_loops_(nodes.size()) {}

  void run() {
    link();
    found_.places.resize(found_.needs.size());
    depths_.resize(found_.loops.size());
    for (const int step : dependency_order(nodes_, found_.needs, {}).steps) {
      if (step < std::ssize(nodes_)) {
        naming(step, [&] { place_node(step); });
      } else if (const int loop = (step - std::ssize(nodes_)) / 2;
                 step == found_.loops[loop].entry) {
        naming(found_.loops[loop].enters[0], [&] { place_loop(loop); });
      }
    }
    for (Loop& loop : found_.loops) close(loop);
  }

 private:
  void naming(int node, FunctionRef<void()> action) const {
    try {
      action();
    } catch (Error& error) {
      error.add_place(nodes_[node].label);
      throw;
    }
  }

  bool is_back_edge(const Node& node, Port input) const {
    return node.kind == Kind::merge && nodes_[input.node].kind == Kind::next_iteration;
  }

  static void check_inputs(const Node& node) {
    if (node.kind == Kind::ordinary) return;
    const size_t count = node.kind == Kind::switch_on ? 2 : 1;
    REQUIRE_TRUE(node.kind == Kind::merge ? !node.inputs.empty() : node.inputs.size() == count,
                 "it has {} inputs but takes {}", node.inputs.size(), count);
  }

  /// Fills in `needs`, but for what runs a loop: only places tell which loop an exit leaves.
  void link() {
    found_.needs.resize(nodes_.size());
    std::map<std::string_view, int> loop_by_name;
    for (int id = 0; id < std::ssize(nodes_); ++id) {
      const Node& node = nodes_[id];
      naming(id, [&] { check_inputs(node); });
      std::vector<int> needs = node.controls;
      for (const Port input : node.inputs) {
        if (!is_back_edge(node, input)) needs.push_back(input.node);
      }
      if (node.kind == Kind::enter) {
        const auto [at, is_new] = loop_by_name.emplace(node.loop, found_.loops.size());
        if (is_new) {
          const int entry = std::ssize(found_.needs);
          found_.loops.push_back({.name = node.loop, .entry = entry, .run = entry + 1});
          found_.needs.resize(entry + 2);
        }
        Loop& loop = found_.loops[at->second];
        loop.enters.push_back(id);
        inner_loops_[id] = at->second;
        std::ranges::copy(needs, std::back_inserter(found_.needs[loop.entry]));
        needs = {loop.entry};
      }
      found_.needs[id] = std::move(needs);
    }
  }

  /// The port that first gave the value, before any nodes that only pass it on.
  Port origin(Port port) const {
    const Kind kind = nodes_[port.node].kind;
    const bool passes_on = kind != Kind::ordinary && kind != Kind::merge && kind != Kind::exit;
    return passes_on ? origins_[port.node] : port;
  }

  /// The loop in which others see a node's results.
  int loop_after(int node) const {
    return nodes_[node].kind == Kind::enter ? inner_loops_[node] : found_.places[node].loop;
  }

  Guard guard_of(Port port) const {
    const Node& node = nodes_[port.node];
    const Guard& guard = found_.places[port.node].guard;
    if (node.kind != Kind::switch_on) return guard;
    REQUIRE_TRUE(port.index < node.ways, "{} has no output {}", node.label, port.index);
    return joined(guard, {{origin(node.inputs[1]), node.ways, port.index}});
  }

  int depth(int loop) const { return loop == kNoLoop ? 0 : depths_[loop]; }

  /// SameDiff uses values inside a loop without entering them, so inputs may be from outer loops.
  int innermost(int a, int b) const {
    if (depth(a) < depth(b)) std::swap(a, b);
    int outer = a;
    while (depth(outer) > depth(b)) outer = found_.places[found_.loops[outer].entry].loop;
    REQUIRE_TRUE(outer == b, "it takes values from inside two separate loops");
    return a;
  }

  /// Narrows `place` to where all that `node` waits for exists.
  void add_inputs(Place& place, const Node& node) const {
    for (const Port input : node.inputs) {
      if (is_back_edge(node, input)) continue;
      place.loop = innermost(place.loop, loop_after(input.node));
      place.guard = joined(place.guard, guard_of(input));
    }
    for (const int control : node.controls) {
      place.loop = innermost(place.loop, loop_after(control));
      place.guard = joined(place.guard, found_.places[control].guard);
    }
    if (place.guard.size() + depth(place.loop) > kMaxNesting) {
      unsupported("branches and loops are nested more than {} deep", kMaxNesting);
    }
  }

  void place_loop(int index) {
    const Loop& loop = found_.loops[index];
    Place place;
    for (const int enter : loop.enters) add_inputs(place, nodes_[enter]);
    depths_[index] = depth(place.loop) + 1;
    found_.places[loop.entry] = place;
    found_.places[loop.run] = place;
  }

  void place_node(int id) {
    const Node& node = nodes_[id];
    Place& place = found_.places[id];
    if (node.kind != Kind::ordinary) origins_[id] = origin(node.inputs[0]);
    add_inputs(place, node);
    if (node.kind == Kind::enter) {
      place = found_.places[found_.loops[inner_loops_[id]].entry];
    } else if (node.kind == Kind::exit) {
      REQUIRE_TRUE(place.loop != kNoLoop, "it leaves a loop, but its input is in none");
      Loop& loop = found_.loops[place.loop];
      loop.exits.push_back(id);
      place = found_.places[loop.entry];
    } else if (node.kind == Kind::merge) {
      const auto goes_back = [&](Port input) { return is_back_edge(node, input); };
      std::ranges::any_of(node.inputs, goes_back) ? add_variable(id) : add_junction(id);
    }
  }

  void add_variable(int id) {
    std::vector<Port> inputs = nodes_[id].inputs;
    if (is_back_edge(nodes_[id], inputs[0])) std::ranges::reverse(inputs);
    REQUIRE_TRUE(inputs.size() == 2 && nodes_[inputs[0].node].kind == Kind::enter,
                 "a loop's merge must join an enter and a next iteration");
    found_.loops[inner_loops_[inputs[0].node]].variables.push_back({id, inputs[0], inputs[1]});
  }

  /// For each value of the condition's selector, the one input that can arrive; else nothing. An
  /// input that ignores the selector serves the values that no other claims, since old SameDiff
  /// files lack the control dependencies that tie constants to their branch.
  static std::vector<int> inputs_by_value(const Condition& condition,
                                          const std::map<int, Guard>& guards) {
    std::vector<int> input_for(condition.ways, -1);
    int fallback = -1;
    for (const auto& [input, guard] : guards) {
      const auto own = std::ranges::find(guard, condition.selector, &Condition::selector);
      if (own != guard.end() && own->ways != condition.ways) return {};
      int& slot = own == guard.end() ? fallback : input_for[own->value];
      if (slot >= 0) return {};
      slot = input;
    }
    if (std::ranges::count(input_for, -1) != (fallback < 0 ? 0 : 1)) return {};
    std::ranges::replace(input_for, -1, fallback);
    return input_for;
  }

  void add_junction(int id) {
    const Node& node = nodes_[id];
    std::map<int, Guard> guards;  // Of the inputs that can ever arrive.
    Guard all;
    for (int input = 0; input < std::ssize(node.inputs); ++input) {
      Guard guard = guard_of(node.inputs[input]);
      if (never_holds(guard)) continue;
      all = joined(all, guard);
      guards.emplace(input, std::move(guard));
    }
    Junction& junction = found_.junctions[id];
    if (guards.size() <= 1) {
      junction.input_for = {guards.empty() ? 0 : guards.begin()->first};
      found_.places[id].guard = guard_of(node.inputs[junction.input_for[0]]);
      return;
    }

    // Selectors on which the inputs disagree, or else those that only some of them depend on.
    Guard candidates;
    for (const Condition& condition : all) {
      const bool is_contested =
          std::ranges::count(all, condition.selector, &Condition::selector) > 1;
      if (is_contested == never_holds(all) && !inputs_by_value(condition, guards).empty() &&
          (candidates.empty() || candidates.back().selector != condition.selector)) {
        candidates.push_back(condition);
      }
    }
    if (candidates.size() != 1) {
      // Refused only if it is needed, so it belongs where all its inputs agree.
      for (const auto& [input, guard] : guards) all = without(all, without(all, guard));
      found_.places[id].guard = all;
      return;
    }
    junction.selector = candidates[0].selector;
    junction.input_for = inputs_by_value(candidates[0], guards);
    std::erase_if(all, [&](const Condition& c) { return c.selector == junction.selector; });
    found_.places[id].guard = all;
  }

  void close(Loop& loop) {
    std::vector<int>& needs = found_.needs[loop.run];
    needs.push_back(loop.entry);
    for (Loop::Variable& variable : loop.variables) {
      variable.is_invariant = origin(variable.next) == Port{variable.merge, 0};
      needs.push_back(variable.initial.node);
      needs.push_back(variable.next.node);
    }
    for (const int exit : loop.exits) {
      naming(exit, [&] {
        const Port input = nodes_[exit].inputs[0];
        const Guard own = without(guard_of(input), found_.places[loop.entry].guard);
        if (own.size() != 1 || own[0].ways != 2 || own[0].value != 0 ||
            (exit != loop.exits[0] && own[0].selector != loop.selector)) {
          unsupported("a loop must be left when its one condition is false");
        }
        loop.selector = own[0].selector;
        std::ranges::copy(found_.needs[exit], std::back_inserter(needs));
        found_.needs[exit] = {loop.run};
      });
    }
  }

  const std::vector<Node>& nodes_;
  Structure& found_;
  std::vector<Port> origins_;
  std::vector<int> inner_loops_;  // For enter nodes.
  std::vector<int> depths_;       // For loops.
};

}  // namespace

Structure::Structure(const std::vector<Node>& nodes) {
  Finder(nodes, *this).run();

  std::map<std::tuple<int, Guard, Port>, int> families;
  std::map<int, int> family_of;
  for (const auto& [merge, junction] : junctions) {
    if (junction.input_for.size() <= 1) continue;
    const std::tuple key(places[merge].loop, places[merge].guard, junction.selector);
    family_of[merge] = families.emplace(key, families.size()).first->second;
  }
  const Order order = dependency_order(nodes, needs, family_of);
  positions.resize(needs.size());
  for (int position = 0; position < std::ssize(order.steps); ++position) {
    positions[order.steps[position]] = position;
  }
  for (const auto& [merge, group] : order.groups) junctions[merge].group = group;
}

}  // namespace ndops::dataflow
