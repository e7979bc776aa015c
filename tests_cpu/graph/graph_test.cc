// Building graphs and what they compute.

#include <gmock/gmock.h>

#include "ndops/model.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Graphs : public ::testing::Test {
 protected:
  Value number(float value) { return graph.constant(Tensor::scalar(value)); }
  Value index(int64_t value) { return graph.constant(Tensor::scalar(value)); }

  /// The elements of `value` for this x, which must be the same with and without rewrites.
  std::vector<double> result(Value value, const std::vector<float>& input) {
    const std::string name = fmt::format("result {}", value.id);
    graph.add_name(name, value);
    const Tensor got = Model(graph).run({{"x", Tensor::of(input)}}, {name})[0];
    EXPECT_TRUE(
        matches(Model(graph, {.optimize = false}).run({{"x", Tensor::of(input)}}, {name})[0], got));
    return values_of(got);
  }

  Graph graph;
  Value x = graph.placeholder("x", DType::float32, {kUnknownSize});
};

TEST_F(Graphs, RunOnlyWhatTheNamedValuesNeed) {
  const Value divisor = graph.placeholder("divisor", DType::int32, {});
  graph.add_output("quotient", graph.op("divide", {graph.constant(Tensor::scalar(6)), divisor}));
  graph.add_name("twice", graph.op("add", {x, x}));
  const Model model(graph);
  const Tensor input = Tensor::of<float>({1, 2});
  EXPECT_THAT(values_of(model.run({{"x", input}}, {"twice"})[0]), ElementsAre(2, 4));
  EXPECT_THAT(values_of(model.run({{"x", input}, {"divisor", Tensor::scalar(0)}}, {"twice"})[0]),
              ElementsAre(2, 4));
  EXPECT_THAT(values_of(model.run({{"divisor", Tensor::scalar(2)}})[0]), ElementsAre(3));
  EXPECT_TRUE(refuses([&] { model.run({{"x", input}}); }, "'divisor' is needed but not given"));
}

TEST_F(Graphs, RefuseWrongCallsAndStayUsable) {
  graph.set_label("sum");
  graph.add_output("total", graph.op("add", {x, graph.constant(Tensor::of<float>({1, 2, 3}))}));
  const Model model(graph);
  const Tensor two = Tensor::of<float>({1, 2});
  EXPECT_TRUE(refuses([&] { model.run({{"x", two}}); }, "node 'sum': add: "));
  EXPECT_TRUE(refuses([&] { model.run({{"y", two}}); }, "no input 'y' (it takes x)"));
  EXPECT_TRUE(refuses([&] { model.run({{"x", two}}, {"totl"}); }, "did you mean 'total'"));
  EXPECT_TRUE(refuses([&] { model.run({{"x", two}, {"x", two}}); }, "given twice"));
  EXPECT_TRUE(
      refuses([&] { model.run({{"x", Tensor::scalar(1)}}); }, "must be float32[?], got int32[]"));
  EXPECT_TRUE(refuses([&] { Model(graph, {.disabled = {"fold_constant"}}); }, "'fold_constants'"));
  EXPECT_THAT(values_of(model.run({{"x", Tensor::of<float>({1})}})[0]), ElementsAre(2, 3, 4));
}

TEST_F(Graphs, CheckEachNodeAsItIsAdded) {
  Graph other;
  const Value foreign = other.placeholder("x", DType::float32, {2});
  EXPECT_TRUE(refuses([&] { graph.op("neg", {foreign}); }, "another graph"));
  EXPECT_TRUE(refuses([&] { graph.op("add", {x}); }, "the input y is missing"));
  EXPECT_TRUE(refuses([&] { graph.op("boolean_not", {x}); }, "must be bool"));
  EXPECT_TRUE(refuses([&] { graph.op("reshape", {x}); }, "shape is required"));
  EXPECT_TRUE(refuses([&] { graph.op("unstack", {x}); }, "number of its outputs"));
  EXPECT_TRUE(refuses([&] { graph.op("list_size", {x}); }, "must be a list"));
  EXPECT_TRUE(refuses([&] { graph.placeholder("x", DType::int8, {}); }, "'x' is taken"));
  EXPECT_TRUE(refuses([&] { other.op("reshape", {foreign}, {{"shape", 3}}); }, "do not fill"));
  EXPECT_THAT(values_of(other.evaluate(other.op("shape_of", {foreign}))), ElementsAre(2));
  EXPECT_FALSE(other.evaluate(foreign).defined());
}

TEST_F(Graphs, TakeDefaultsAndCopyConstants) {
  const Tensor step = Tensor::scalar(10.0F);
  const Value offset = graph.placeholder({"offset", {DType::float32}, {}, step});
  graph.add_output("y", graph.op("add", {graph.op("add", {x, offset}), graph.constant(step)}));
  *step.mutable_data<float>() = 0;
  const Model model(graph);
  const Tensor one = Tensor::of<float>({1});
  EXPECT_THAT(values_of(model.run({{"x", one}})[0]), ElementsAre(21));
  EXPECT_THAT(values_of(model.run({{"x", one}, {"offset", one}})[0]), ElementsAre(12));
}

TEST_F(Graphs, FollowShapesThatDependOnTheData) {
  const Value places = graph.op("nonzero", {x});
  const Value kept = graph.op("gather", {x, graph.op("reshape", {places}, {{"shape", -1}})});
  EXPECT_THAT(result(graph.op("neg", {kept}), {0, 5, 0, 7}), ElementsAre(-5, -7));
  EXPECT_THAT(result(graph.op("size", {kept}), {0, 0}), ElementsAre(0));
}

TEST_F(Graphs, RunOnlyTheBranchThatIsTaken) {
  const Value is_single = graph.op("equal", {graph.op("size", {x}), index(1)});
  const Value is_positive = graph.op("greater", {graph.op("reduce_sum", {x}), number(0)});
  Value inner;
  const Value y = graph.if_else(
      is_single, [&] { return Values{inner = graph.op("squeeze", {x}, {{"axes", 0}})}; },
      [&] {
        return graph.if_else(
            is_positive, [&] { return Values{x}; }, [&] { return Values{graph.op("neg", {x})}; });
      })[0];
  EXPECT_THAT(result(y, {-4}), ElementsAre(-4));
  EXPECT_THAT(result(y, {1, 2}), ElementsAre(1, 2));
  EXPECT_THAT(result(y, {1, -2}), ElementsAre(-1, 2));
  EXPECT_TRUE(refuses([&] { graph.op("neg", {inner}); }, "serves only there"));
  EXPECT_TRUE(refuses(
      [&] {
        graph.if_else(is_single, [&] { return Values{x}; }, [&] { return Values{index(0)}; });
      },
      "in one branch"));
}

TEST_F(Graphs, LoopOverStateThatGrows) {
  const Value longer = graph.while_loop(
      {x},
      [&](const Values& now) { return graph.op("less", {graph.op("size", {now[0]}), index(30)}); },
      [&](const Values& now) {
        const Value next = graph.op("reduce_max", {now[0]}, {{"keep_dims", true}});
        return Values{graph.op("concat", {now[0], graph.op("add", {next, number(1)})})};
      })[0];
  std::vector<double> counting(30);
  for (int i = 0; i < 30; ++i) counting[i] = i;
  EXPECT_EQ(result(longer, {0}), counting);
  EXPECT_EQ(result(longer, std::vector<float>(31, 2)), std::vector<double>(31, 2));
}

TEST_F(Graphs, Scan) {
  const Values results = graph.scan({number(0)}, {x}, [&](const Values& now) {
    const Value sum = graph.op("add", {now[0], now[1]});
    return Values{sum, graph.op("multiply", {sum, number(10)})};
  });
  EXPECT_THAT(result(results[0], {1, 2, 3}), ElementsAre(6));
  EXPECT_THAT(result(results[1], {1, 2, 3}), ElementsAre(10, 30, 60));
  EXPECT_THAT(result(results[1], {}), ElementsAre());
}

TEST_F(Graphs, ListsAreValues) {
  const Value list = graph.op("list_unstack", {graph.op("neg", {x})});
  const auto stacked = [&](Value changed) {
    // The list must be as it was after the change.
    return graph.op("concat", {graph.op("list_stack", {changed}), graph.op("list_stack", {list})});
  };
  EXPECT_THAT(result(stacked(graph.op("list_set", {list, index(-1), number(9)})), {1, 2}),
              ElementsAre(-1, 9, -1, -2));
  EXPECT_THAT(
      result(stacked(graph.op("list_set", {list, index(2), number(9)}, {{"grow", true}})), {1}),
      ElementsAre(-1, 0, 9, -1));
  EXPECT_THAT(result(stacked(graph.op("list_insert", {list, number(9), index(0)})), {1}),
              ElementsAre(9, -1, -1));
  EXPECT_THAT(result(stacked(graph.op("list_erase", {list})), {1, 2}), ElementsAre(-1, -1, -2));

  const Value order = graph.constant(Tensor::of<int32_t>({2, 0}));
  const Value unset = graph.op("list_empty", {index(3)}, {{"dtype", DType::float32}});
  EXPECT_THAT(result(graph.op("list_gather", {list, order}), {1, 2, 3}), ElementsAre(-3, -1));
  EXPECT_THAT(result(graph.op("list_stack", {graph.op("list_scatter", {unset, order, x})}), {1, 2}),
              ElementsAre(2, 0, 1));
  const Value parts = graph.op("list_split", {x, index(2)});
  EXPECT_THAT(result(graph.op("list_get", {parts, index(1)}), {1, 2, 3}), ElementsAre(3));
  EXPECT_THAT(result(graph.op("list_concat", {graph.op("list_of", {x, x})}), {1}),
              ElementsAre(1, 1));
  EXPECT_TRUE(refuses([&] { result(graph.op("list_get", {list, index(2)}), {1, 2}); },
                      "index 2 is outside a list of 2"));
  EXPECT_TRUE(refuses([&] { result(graph.op("list_stack", {unset}), {}); }, "never set"));
}

TEST_F(Graphs, IncludeOthers) {
  Graph pairs;
  const Value pair = pairs.placeholder("pair", DType::float32, {2});
  pairs.add_name("half", pairs.op("multiply", {pair, pairs.constant(Tensor::scalar(0.5F))}));
  pairs.add_output("mean", pairs.op("reduce_sum", {pairs.value("half")}));

  const Value mean = graph.include(pairs, {{"pair", graph.op("abs", {x})}}, "pairs/")[0];
  EXPECT_THAT(result(graph.op("neg", {mean}), {-2, 4}), ElementsAre(-3));
  EXPECT_THAT(result(graph.value("pairs/half"), {-2, 4}), ElementsAre(1, 2));
  EXPECT_TRUE(refuses([&] { result(mean, {1, 2, 3}); }, "expected float32[2], got float32[3]"));
  EXPECT_TRUE(refuses([&] { graph.include(pairs, {}); }, "'pair' is needed"));
  EXPECT_TRUE(refuses([&] { graph.include(pairs, {{"pair", index(1)}}); }, "must be float32[2]"));
}

TEST_F(Graphs, HaveATextFormAndADrawing) {
  graph.set_label("a \"b\"\n");
  graph.add_output(
      "y", graph.op("concat", {x, graph.constant(Tensor::of<float>({0.1F}))}, {{"axis", -1}}));
  EXPECT_EQ(to_text(graph),
            "%0 = placeholder() : float32[?]  # x\n"
            "%1 = constant(0.1) : float32[1]\n"
            "%2 = concat(%0, %1, axis=-1) : float32[...]  # a \\\"b\\\"\\\\x0a\n"
            "output \"y\" = %2\n");
  EXPECT_THAT(to_graphviz(graph), HasSubstr("n0 -> n2 [label=\"float32[?]\"]"));
  EXPECT_THAT(to_graphviz(graph), Not(HasSubstr("a \"b")));
}

TEST_F(Graphs, MayBeVeryDeep) {
  Value sum = number(0);
  Value chain = x;
  for (int i = 0; i < 20'000; ++i) {
    sum = graph.op("add", {sum, number(1)});
    chain = graph.op("neg", {chain});
  }
  EXPECT_THAT(result(graph.op("add", {chain, sum}), {1}), ElementsAre(20'001));
}

}  // namespace
}  // namespace ndops::test
