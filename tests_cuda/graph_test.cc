#include <gmock/gmock.h>

#include "tests_cpu/graph/random_graph.h"
#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

TEST(Graphs, AgreeWithEagerCallsOnTheCpu) {
  uint64_t seed = 0;
  for (LaunchContext context : every_card()) {
    for (int turn = 0; turn < 20; ++turn) {
      const RandomGraph random(++seed);
      const Model model(random.graph, {.optimize = turn % 4 > 0});
      ASSERT_TRUE(random.is_computed_by(model, context)) << seed;
      // The same plan and arena, handed to another stream.
      context.stream = make_stream(context.device);
      ASSERT_TRUE(random.is_computed_by(model, context)) << seed;
    }
  }
}

TEST(Graphs, KeepValuesOnTheCardAndReportNodesThatLeaveIt) {
  Graph graph;
  const Value x = graph.placeholder("x", DType::float32, {2, 2});
  const Value doubled = graph.op("add", {x, x});
  graph.set_label("invert");
  const Value inverse = graph.op("matrix_inverse", {doubled});
  graph.set_label("sum");
  const Value zero = graph.constant(Tensor::of<float>({0, 0}));
  graph.add_output("y", graph.scan({zero}, {inverse}, [&](const Values& now) {
    const Value sum = graph.op("add", {now[0], now[1]});
    return Values{sum, sum};
  })[1]);
  const Model model(graph);
  const LaunchContext context{.device = tested_device()};
  EXPECT_THAT(model.explain({}, {}, context.device).cpu_nodes,
              testing::ElementsAre("node 'invert' (matrix_inverse)"));
  const std::vector<NamedTensor> inputs{{"x", Tensor::of<float>({1, 0, 0, 2}, {2, 2})}};
  std::vector<NodeProfile> profile;
  const Tensor y = model.run(inputs, {}, context, &profile)[0];
  EXPECT_EQ(y.device(), context.device);
  EXPECT_TRUE(matches(y, Tensor::of<float>({0.5, 0, 0.5, 0.25}, {2, 2})));
  for (const NodeProfile& node : profile) EXPECT_EQ(node.device.is_cpu(), node.label == "invert");
}

}  // namespace
}  // namespace ndops::test
