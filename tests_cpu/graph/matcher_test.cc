#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "ndops/model.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

using ::testing::ElementsAre;
using ::testing::SizeIs;

/// A graph, and its op nodes by their first outputs.
struct Sample {
  /// Shapes stay unknown, so any op may follow any other.
  Sample(Random& random, int input_count, int node_count) {
    Values values;
    for (int i = 0; i < input_count; ++i) values.push_back(graph.placeholder({std::to_string(i)}));
    const auto any = [&] { return values[random.integer(0, std::ssize(values) - 1)]; };
    for (int i = 0; i < node_count; ++i) {
      const std::string_view op = random.pick({"neg", "neg", "add", "add", "subtract", "unstack"});
      Values inputs{any()};
      if (op == "add" || op == "subtract") inputs.push_back(any());
      const Attributes attributes =
          op == "unstack" ? Attributes{{"axis", random.pick({0, 0, 1})}} : Attributes{};
      const Values made = graph.add(op, inputs, attributes, op == "unstack" ? 2 : -1);
      nodes.push_back(made[0]);
      values.insert(values.end(), made.begin(), made.end());
    }
    for (const Value node : nodes) {
      const Values made = graph.node(node).outputs;
      const bool is_dead = std::ranges::all_of(made, [&](Value v) { return users(v).empty(); });
      for (const Value value : made) {
        if (!(is_dead && value == node) && !random.chance(0.15)) continue;
        graph.add_output(fmt::format("y{}", value.id), value);
        outputs.insert(value.id);
      }
    }
  }

  std::vector<int> users(Value value) const {
    std::vector<int> found;
    for (const Value node : nodes) {
      if (std::ranges::count(graph.node(node).inputs, value) > 0) found.push_back(node.id);
    }
    return found;
  }
  int maker(Value value) const { return graph.node(value).outputs[0].id; }
  bool is_input(Value value) const { return graph.node(value).op == "placeholder"; }

  Graph graph;
  Values nodes;
  std::set<int> outputs;
};

using Group = std::set<int>;

/// Whether the graph has a cycle once each group is one node.
bool has_cycle(const Sample& sample, const std::vector<Group>& groups) {
  const auto merged = [&](int node) {
    for (const Group& group : groups) {
      if (group.contains(node)) return *group.begin();
    }
    return node;
  };
  std::set<std::pair<int, int>> edges;
  for (const Value node : sample.nodes) {
    for (const Value input : sample.graph.node(node).inputs) {
      const int from = merged(sample.maker(input));
      if (from != merged(node.id)) edges.emplace(from, merged(node.id));
    }
  }
  for (size_t before = 0; before != edges.size();) {
    before = edges.size();
    std::set<int> targets;
    for (const auto& edge : edges) targets.insert(edge.second);
    std::erase_if(edges, [&](const auto& edge) { return !targets.contains(edge.first); });
  }
  return !edges.empty();
}

/// Whether these nodes, with the operands of those in `swaps` swapped, are a match by the rules.
bool is_match(const Sample& sample, const Sample& pattern, const Values& chosen, unsigned swaps) {
  Group group;
  for (const Value node : chosen) group.insert(node.id);
  std::map<int, Value> bound;
  const auto bind = [&](Value own, Value value) {
    return bound.emplace(own.id, value).first->second == value;
  };
  for (size_t n = 0; n < chosen.size(); ++n) {
    const NodeInfo wanted = pattern.graph.node(pattern.nodes[n]);
    NodeInfo node = sample.graph.node(chosen[n]);
    if (node.op != wanted.op || node.attributes.size() != wanted.attributes.size()) return false;
    if (((swaps >> n) & 1U) != 0) {
      if (node.op != "add") return false;
      std::swap(node.inputs[0], node.inputs[1]);
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const bool comes_from_inside = group.contains(sample.maker(node.inputs[i]));
      if (!bind(wanted.inputs[i], node.inputs[i])) return false;
      if (pattern.is_input(wanted.inputs[i]) && comes_from_inside) return false;
    }
    for (size_t k = 0; k < node.outputs.size(); ++k) {
      const bool escapes = sample.outputs.contains(node.outputs[k].id) ||
                           std::ranges::any_of(sample.users(node.outputs[k]),
                                               [&](int user) { return !group.contains(user); });
      if (!bind(wanted.outputs[k], node.outputs[k])) return false;
      if (escapes && !pattern.outputs.contains(wanted.outputs[k].id)) return false;
    }
  }
  return !has_cycle(sample, {group});
}

/// Tries every way to give each node of the pattern another node of the graph.
void brute_force(const Sample& sample, const Sample& pattern, Values& chosen,
                 std::set<std::vector<int>>& found) {
  if (chosen.size() == pattern.nodes.size()) {
    for (unsigned swaps = 0; swaps < 1U << chosen.size(); ++swaps) {
      if (!is_match(sample, pattern, chosen, swaps)) continue;
      std::vector<int> ids;
      for (const Value node : chosen) ids.push_back(node.id);
      found.insert(ids);
    }
    return;
  }
  for (const Value node : sample.nodes) {
    if (std::ranges::count(chosen, node) > 0 ||
        sample.graph.node(node).op != pattern.graph.node(pattern.nodes[chosen.size()]).op) {
      continue;
    }
    chosen.push_back(node);
    brute_force(sample, pattern, chosen, found);
    chosen.pop_back();
  }
}

TEST(Matcher, AgreesWithBruteForce) {
  Random random(1);
  int matches_found = 0;
  int refused_for_joint_cycles = 0;
  for (int turn = 0; turn < 3000; ++turn) {
    const Sample sample(random, 2, static_cast<int>(random.integer(4, 14)));
    const Sample pattern(random, static_cast<int>(random.integer(1, 4)),
                         random.pick({1, 2, 2, 2, 3}));
    Values chosen;
    std::set<std::vector<int>> possible;
    brute_force(sample, pattern, chosen, possible);
    const auto context = [&] { return to_text(sample.graph) + "with\n" + to_text(pattern.graph); };

    std::vector<Group> groups;
    Group taken;
    for (const Match& match : find_matches(sample.graph, Pattern(pattern.graph))) {
      std::vector<int> ids;
      for (const Value node : pattern.nodes) ids.push_back(match[node].id);
      ASSERT_TRUE(possible.contains(ids)) << context();
      for (const int id : ids) ASSERT_TRUE(taken.insert(id).second) << context();
      groups.emplace_back(ids.begin(), ids.end());
      ++matches_found;
    }
    ASSERT_FALSE(has_cycle(sample, groups)) << context();
    for (const std::vector<int>& ids : possible) {
      if (std::ranges::any_of(ids, [&](int id) { return taken.contains(id); })) continue;
      groups.emplace_back(ids.begin(), ids.end());
      ASSERT_TRUE(has_cycle(sample, groups)) << "a match was missed in\n" << context();
      groups.pop_back();
      ++refused_for_joint_cycles;
    }
  }
  EXPECT_GT(matches_found, 1000);
  EXPECT_GT(refused_for_joint_cycles, 0);
}

class Patterns : public ::testing::Test {
 protected:
  Graph graph;
  Value x = graph.placeholder("x", DType::float32, {2, 2});
  Value y = graph.placeholder("y", DType::float32, {2, 2});
  Graph sketch;
  Value a = sketch.placeholder({"a"});
  Value b = sketch.placeholder({"b"});
};

TEST_F(Patterns, MapInputsNodesAndOutputs) {
  const Value first = sketch.op("subtract", {a, b});
  const Value inner = sketch.op("abs", {first});
  const Value last = sketch.op("neg", {inner});
  sketch.add_output("last", last);
  const Value difference = graph.op("subtract", {y, x});
  const Value distance = graph.op("abs", {difference});
  const Value result = graph.op("neg", {distance});

  const std::vector<Match> found = find_matches(graph, Pattern(sketch));
  ASSERT_THAT(found, SizeIs(1));
  const auto is = [](Value own, Value value) { return testing::FieldsAre(own, value); };
  EXPECT_THAT(found[0].inputs, ElementsAre(is(a, y), is(b, x)));
  EXPECT_THAT(found[0].first_nodes, ElementsAre(is(first, difference)));
  EXPECT_THAT(found[0].inner_nodes, ElementsAre(is(inner, distance)));
  EXPECT_THAT(found[0].last_nodes, ElementsAre(is(last, result)));
  EXPECT_THAT(found[0].outputs, ElementsAre(is(last, result)));
}

TEST_F(Patterns, CompareConstantsTypesAndAttributes) {
  const Value typed = sketch.placeholder("typed", DType::float32, {kUnknownSize, 2});
  const Value doubled = sketch.op("multiply", {typed, sketch.constant(Tensor::scalar(2.0F))});
  const Value sum = sketch.op("reduce_sum", {doubled}, {{"axes", 0}});
  sketch.add_output("sum", sum);
  const auto add = [&](Value input, float factor, const Attributes& attributes) {
    graph.op("reduce_sum", {graph.op("multiply", {graph.constant(Tensor::scalar(factor)), input})},
             attributes);
  };
  add(x, 2, {{"axes", "0"}, {"keep_dims", false}});
  add(x, 3, {{"axes", 0}});
  add(graph.placeholder("z", DType::float32, {2, 3}), 2, {{"axes", 0}});
  add(x, 2, {{"axes", 1}});
  add(x, 2, {{"keep_dims", true}});
  EXPECT_THAT(find_matches(graph, Pattern(sketch)), SizeIs(1));
  EXPECT_THAT(find_matches(graph, Pattern(sketch, {{sum, "axes"}})), SizeIs(2));
  EXPECT_THAT(find_matches(graph, Pattern(sketch, {{sum}})), SizeIs(3));
  EXPECT_TRUE(refuses([&] { Pattern(sketch, {{sum, "axis"}}); }, "no attribute 'axis'"));
}

TEST_F(Patterns, NeedAnOpForEachOutput) {
  EXPECT_TRUE(refuses([&] { Pattern{sketch}; }, "needs an output"));
  sketch.add_output("same", a);
  EXPECT_TRUE(refuses([&] { Pattern{sketch}; }, "an op must make each output"));
}

TEST_F(Patterns, DriveRewritesOfUsers) {
  sketch.add_output("sum", sketch.op("add", {a, b}));
  sketch.add_output("difference", sketch.op("subtract", {a, b}));
  graph.add_output("z",
                   graph.op("multiply", {graph.op("add", {y, x}), graph.op("subtract", {x, y})}));
  // Not an identity, so that the result shows that it was applied.
  Rewrite rewrite{"mine", Pattern(sketch), {}, [&](Graph& target, const Match& match) {
                    return Values{match[a], target.op("neg", {match[b]})};
                  }};
  const auto result = [&](const std::vector<std::string>& disabled = {}) {
    const Model model(graph, {.disabled = disabled, .rewrites = {rewrite}});
    const Tensor threes = tensor_of(DType::float32, {2, 2}, {3, 3, 3, 3});
    return values_of(model.run({{"x", threes}, {"y", call("square", {threes})[0]}})[0])[0];
  };
  EXPECT_EQ(result(), -27);
  EXPECT_EQ(result({"mine"}), -72);

  rewrite.replace = [&](Graph& target, const Match& match) {
    return Values{match[a], target.op("reduce_sum", {match[b]})};
  };
  EXPECT_TRUE(refuses([&] { result(); }, "rewrite 'mine': it replaces float32[2, 2] by float32[]"));
  rewrite.replace = [&](Graph& target, const Match& match) {
    return Values{target.op("neg", {match.outputs[0].graph}), match[b]};
  };
  EXPECT_TRUE(refuses([&] { result(); }, "depends on itself"));
  rewrite.replace = [&](Graph& target, const Match& match) {
    return Values{match[a], target.placeholder("new", DType::float32, {2, 2})};
  };
  EXPECT_TRUE(refuses([&] { result(); }, "may not add placeholders"));
  // It would fire for ever.
  rewrite.replace = [&](Graph& target, const Match& match) {
    return Values{target.op("add", {match[a], match[b]}),
                  target.op("subtract", {match[a], match[b]})};
  };
  EXPECT_EQ(result(), -72);
  rewrite.guard = [](const Graph&, const Match&) { return "not today"; };
  EXPECT_THAT(Model(graph, {.rewrites = {rewrite}}).explain().rewrites.back().refusals,
              ElementsAre(testing::EndsWith("not today")));
}

}  // namespace
}  // namespace ndops::test
