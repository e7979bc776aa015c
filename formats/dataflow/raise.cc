// Adds each node in the outermost scope where it exists, so that a branch holds only its own nodes.

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "formats/dataflow/structure.h"

namespace ndops::dataflow {
namespace {

using importer::Emitter;
using importer::FailedInput;

/// The top of the graph, a branch, or a part of a loop.
struct Scope {
  const Scope* outer = nullptr;
  Place place{};
  std::unordered_map<int, Result> results{};

  Scope inner(int loop, const std::optional<Condition>& condition) const {
    Scope scope{this, {loop, place.guard}};
    Guard& guard = scope.place.guard;
    if (condition) guard.insert(std::ranges::lower_bound(guard, *condition), *condition);
    return scope;
  }

  bool admits(const Place& other) const {
    return other.loop == place.loop && std::ranges::includes(place.guard, other.guard);
  }

  const Result* find(int step) const {
    for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
      if (const auto at = scope->results.find(step); at != scope->results.end()) return &at->second;
    }
    return nullptr;
  }
};

class Raiser {
 public:
  Raiser(const Emitter& emitter, const std::vector<Node>& nodes, Translate translate,
         importer::Problems& problems)
      : emit_(emitter),
        nodes_(nodes),
        structure_(nodes),
        translate_(translate),
        problems_(problems) {}

  std::vector<std::optional<Result>> run() {
    Scope top;
    std::vector<int> targets;
    for (int id = 0; id < std::ssize(nodes_); ++id) {
      if (top.admits(structure_.places[id]) && nodes_[id].kind != Kind::enter) {
        targets.push_back(id);
      }
    }
    add(top, targets);
    std::vector<std::optional<Result>> results(nodes_.size());
    for (const int id : targets) {
      // The outputs of a switch exist only in its branches.
      if (nodes_[id].kind != Kind::switch_on) results[id] = std::move(top.results.at(id));
    }
    return results;
  }

 private:
  /// The steps that `targets` need and that belong in `scope`, in order. They include those that
  /// only inner scopes need, since nothing can be added here once one of those is open.
  std::vector<int> missing_steps(const Scope& scope, std::vector<int> targets) const {
    std::vector<int> steps;
    std::unordered_set<int> seen;
    while (!targets.empty()) {
      const int step = targets.back();
      targets.pop_back();
      if (!seen.insert(step).second || scope.find(step) != nullptr) continue;
      if (scope.admits(structure_.places[step])) steps.push_back(step);
      targets.insert(targets.end(), structure_.needs[step].begin(), structure_.needs[step].end());
    }
    std::ranges::sort(steps, {}, [&](int step) { return structure_.positions[step]; });
    return steps;
  }

  int group_of(int step) const {
    const auto junction = structure_.junctions.find(step);
    return junction == structure_.junctions.end() ? -1 : junction->second.group;
  }

  void add(Scope& scope, const std::vector<int>& targets) {
    const std::vector<int> steps = missing_steps(scope, targets);
    for (auto next = steps.begin(); next != steps.end();) {
      const auto first = next++;
      if (*first >= std::ssize(nodes_)) {
        const int index = (*first - std::ssize(nodes_)) / 2;
        const Loop& loop = structure_.loops[index];
        scope.results[*first] = {};
        if (*first == loop.run) attempt(scope, loop.exits, [&] { add_loop(scope, index); });
      } else if (structure_.junctions.contains(*first)) {
        const int group = group_of(*first);
        while (group >= 0 && next != steps.end() && group_of(*next) == group) ++next;
        const std::vector<int> merges(first, next);
        attempt(scope, merges, [&] { add_branches(scope, merges); });
      } else if (nodes_[*first].kind != Kind::exit) {
        attempt(scope, {*first}, [&] { scope.results[*first] = result_of_node(scope, *first); });
      }
    }
  }

  /// Runs `action`, which gives the results of `ids`, or else marks those as failed.
  void attempt(Scope& scope, const std::vector<int>& ids, FunctionRef<void()> action) {
    emit_.graph().set_label(nodes_[ids[0]].name);
    if (problems_.attempt(nodes_[ids[0]].label, action)) return;
    for (const int id : ids) scope.results[id] = {.failed = true};
  }

  const Result& result(const Scope& scope, int id) const {
    const Result* found = scope.find(id);
    REQUIRE_TRUE(found != nullptr, "it needs {}, which exists only in another branch or loop",
                 nodes_[id].label);
    if (found->failed) throw FailedInput();
    return *found;
  }

  Value value(const Scope& scope, Port port) const {
    const Values& outputs = result(scope, port.node).outputs;
    if (port.index >= std::ssize(outputs)) {
      importer::unsupported("it needs output {} of {}, which has {} here", port.index,
                            nodes_[port.node].label, outputs.size());
    }
    return outputs[port.index];
  }

  void add_effect(Values& effects, const Scope& scope, int id) const {
    const Value effect = result(scope, id).effect;
    if (effect.defined()) effects.push_back(effect);
  }

  Result result_of_node(const Scope& scope, int id) const {
    const Node& node = nodes_[id];
    Values inputs;
    for (const Port input : node.inputs) inputs.push_back(value(scope, input));
    Values effects;
    for (const int control : node.controls) add_effect(effects, scope, control);

    Result made;
    if (node.kind == Kind::ordinary) {
      made = translate_(id, inputs);
      for (Value& output : made.outputs) output = after(emit_, output, effects);
    } else {
      made.outputs.assign(node.kind == Kind::switch_on ? node.ways : 1,
                          after(emit_, inputs[0], effects));
      // Constants wait for these only to join a branch or loop, and must stay constants.
      if (node.kind == Kind::switch_on || node.kind == Kind::enter) return made;
    }

    for (const Port input : node.inputs) add_effect(effects, scope, input.node);
    if (effects.empty()) return made;
    if (made.effect.defined() || made.outputs.empty()) {
      made.effect =
          after(emit_, made.effect.defined() ? made.effect : emit_.boolean(true), effects);
    } else {
      made.effect = made.outputs[0];
    }
    return made;
  }

  /// What `merges` give in `branch`: each one's value and the position of its input.
  Values merged_values(Scope& branch, const std::vector<int>& merges, int way,
                       std::vector<bool>& have_effects) {
    const auto input_of = [&](int merge) { return structure_.junctions.at(merge).input_for[way]; };
    std::vector<int> targets;
    for (const int merge : merges) {
      targets.push_back(nodes_[merge].inputs[input_of(merge)].node);
      targets.insert(targets.end(), nodes_[merge].controls.begin(), nodes_[merge].controls.end());
    }
    add(branch, targets);
    emit_.graph().set_label(nodes_[merges[0]].name);

    Values values;
    for (size_t k = 0; k < merges.size(); ++k) {
      const Node& merge = nodes_[merges[k]];
      const Port input = merge.inputs[input_of(merges[k])];
      Values effects;
      // A merge does not wait for the nodes of other branches.
      for (const int control : merge.controls) {
        if (branch.find(control) != nullptr) add_effect(effects, branch, control);
      }
      values.push_back(after(emit_, value(branch, input), effects));
      values.push_back(emit_.constant(Tensor::scalar<int32_t>(input_of(merges[k]))));
      if (!effects.empty() || result(branch, input.node).effect.defined()) have_effects[k] = true;
    }
    return values;
  }

  void add_branches(Scope& scope, const std::vector<int>& merges) {
    const Junction& junction = structure_.junctions.at(merges[0]);
    const int ways = std::ssize(junction.input_for);
    if (ways == 0) importer::unsupported("no single switch decides which of its inputs arrives");
    std::vector<bool> have_effects(merges.size());
    Values values;
    if (ways == 1) {
      Scope same = scope.inner(scope.place.loop, std::nullopt);
      values = merged_values(same, merges, 0, have_effects);
    } else {
      have_effects.assign(merges.size(), result(scope, junction.selector.node).effect.defined());
      values = choose_branch(emit_, value(scope, junction.selector), ways, [&](int way) {
        Scope branch = scope.inner(scope.place.loop, Condition{junction.selector, ways, way});
        return merged_values(branch, merges, way, have_effects);
      });
    }
    for (size_t k = 0; k < merges.size(); ++k) {
      scope.results[merges[k]] = {{values[2 * k], values[2 * k + 1]},
                                  have_effects[k] ? values[2 * k] : Value()};
    }
  }

  void add_loop(Scope& scope, int index) {
    const Loop& loop = structure_.loops[index];
    bool has_effect = false;
    Values initial;
    std::vector<Port> next;
    for (const Loop::Variable& variable : loop.variables) {
      initial.push_back(value(scope, variable.initial));
      next.push_back(variable.next);
    }

    // The condition, the body, and what follows the last turn each see the state through the
    // merges. In the first two, a variable that never changes stays the value that it was outside,
    // which may be constant weights.
    const auto evaluate = [&](const Values& state, std::optional<int> selected,
                              const std::vector<Port>& ports) {
      Scope part = scope.inner(
          index, selected ? std::optional(Condition{loop.selector, 2, *selected}) : std::nullopt);
      for (size_t k = 0; k < state.size(); ++k) {
        const Loop::Variable& variable = loop.variables[k];
        part.results[variable.merge] = {
            {variable.is_invariant && selected != 0 ? initial[k] : state[k]}};
      }
      std::vector<int> targets;
      targets.reserve(ports.size());
      for (const Port port : ports) targets.push_back(port.node);
      add(part, targets);
      emit_.graph().set_label(nodes_[loop.exits[0]].name);
      Values values;
      for (const Port port : ports) {
        values.push_back(value(part, port));
        has_effect |= result(part, port.node).effect.defined();
      }
      return values;
    };
    const Values last = emit_.graph().while_loop(
        initial,
        [&](const Values& state) { return evaluate(state, std::nullopt, {loop.selector})[0]; },
        [&](const Values& state) { return evaluate(state, 1, next); });

    std::vector<Port> leaving;
    leaving.reserve(loop.exits.size());
    for (const int exit : loop.exits) leaving.push_back(nodes_[exit].inputs[0]);
    const Values values = evaluate(last, 0, leaving);
    for (const int enter : loop.enters) {
      const Result* entered = scope.find(nodes_[enter].inputs[0].node);
      has_effect |= entered != nullptr && entered->effect.defined();
    }
    for (size_t k = 0; k < values.size(); ++k) {
      scope.results[loop.exits[k]] = {{values[k]}, has_effect ? values[k] : Value()};
    }
  }

  const Emitter& emit_;
  const std::vector<Node>& nodes_;
  Structure structure_;
  Translate translate_;
  importer::Problems& problems_;
};

}  // namespace

std::vector<std::optional<Result>> raise(const Emitter& emitter, const std::vector<Node>& nodes,
                                         Translate translate, importer::Problems& problems) {
  return Raiser(emitter, nodes, translate, problems).run();
}

}  // namespace ndops::dataflow
