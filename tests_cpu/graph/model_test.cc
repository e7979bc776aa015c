// Plans, memory and threads.

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "ndops/runtime.h"
#include "tests_cpu/graph/random_graph.h"
#include "tests_cpu/hostile/heap.h"

namespace ndops::test {
namespace {

constexpr int64_t kWidth = 256;
constexpr int64_t kLayers = 6;
constexpr int64_t kWeightBytes = kLayers * kWidth * kWidth * 4;

/// Layers whose weights are folded and then packed.
Graph layers() {
  Random random(1);
  Graph graph;
  Value y = graph.placeholder("x", DType::float32, {kUnknownSize, kWidth});
  for (int i = 0; i < kLayers; ++i) {
    y = graph.op("matmul", {y, graph.constant(random.tensor(DType::float32, {kWidth, kWidth}))});
    y = graph.op("tanh", {graph.op("multiply", {y, graph.constant(Tensor::scalar(0.1F))})});
  }
  graph.add_output("y", y);
  return graph;
}

Tensor rows(int64_t count) {
  return Random(count).tensor(DType::float32, {count, kWidth});
}

TEST(Model, AgreesWithEagerCallsOnRandomGraphs) {
  for (uint64_t seed = 0; seed < 600; ++seed) {
    const RandomGraph random(seed);
    for (const bool optimize : {false, true}) {
      ASSERT_TRUE(random.is_computed_by(Model(random.graph, {.optimize = optimize}), {})) << seed;
    }
  }
}

TEST(Model, AgreesOnEveryTargetAndWithoutEachRewrite) {
  uint64_t seed = 1000;
  for_each_configuration([&](const LaunchContext& context) {
    for (const std::string& rewrite : built_in_rewrites()) {
      const RandomGraph random(++seed);
      ASSERT_TRUE(random.is_computed_by(Model(random.graph, {.disabled = {rewrite}}), context))
          << seed;
    }
  });
}

TEST(Model, PlansSharePackedWeightsAndAreBounded) {
  const Graph graph = layers();
  const int64_t unpacked = memory_stats().live_bytes;
  {
    const Model model(graph, {.max_plans = 4});
    for (int64_t count = 20; count < 60; ++count) model.run({{"x", rows(count)}});
    // One packed copy and a few small arenas: neither folded weights nor a copy for each plan.
    EXPECT_GT(memory_stats().live_bytes - unpacked, kWeightBytes);
    EXPECT_LT(memory_stats().live_bytes - unpacked, kWeightBytes * 3 / 2);
  }
  EXPECT_EQ(memory_stats().live_bytes, unpacked);
}

TEST(Model, KeepsTheLatestPlans) {
  Graph sketch;
  sketch.add_output("y", sketch.op("tanh", {sketch.placeholder({"x"})}));
  int matches_seen = 0;
  const Rewrite counter{"count", Pattern(sketch),
                        [&](const Graph&, const Match&) { return std::to_string(++matches_seen); },
                        [](Graph&, const Match&) { return Values{}; }};
  const Model model(layers(), {.rewrites = {counter}, .max_plans = 2});
  for (const int64_t count : {1, 2, 1, 2, 1, 3, 1}) model.run({{"x", rows(count)}});
  EXPECT_EQ(matches_seen, 3 * kLayers);
  model.run({{"x", rows(2)}});
  EXPECT_EQ(matches_seen, 4 * kLayers);
}

TEST(Model, ReusesItsArena) {
  const NamedSpec input{"x", {DType::float32, {100, kWidth}}};
  for (const bool optimize : {false, true}) {
    const Model model(layers(), {.optimize = optimize});
    EXPECT_EQ(model.explain({&input, 1}).arena_bytes, 2 * 100 * kWidth * 4);
  }
}

TEST(Model, AllocatesOnlyItsOutputsInASteadyRun) {
  Random random(2);
  Graph graph;
  const auto weights = [&](const Shape& shape) {
    return graph.constant(random.tensor(DType::float32, shape));
  };
  const auto conv = [&](Value x, const Shape& shape, int64_t groups) {
    return graph.op(
        "conv2d", {x, weights(shape), weights({shape[3]})},
        {{"padding_mode", "same"}, {"data_format", "channels_first"}, {"groups", groups}});
  };
  const std::vector<NamedTensor> inputs{{"x", random.tensor(DType::float32, {1, 3, 24, 24})}};
  const Value a = graph.op(
      "relu", {conv(graph.placeholder("x", DType::float32, {1, 3, 24, 24}), {3, 3, 3, 32}, 1)});
  const Value b = graph.op("add", {a, conv(conv(a, {3, 3, 32, 32}, 1), {3, 3, 1, 32}, 32)});
  Value y =
      graph.op("concat", {graph.op("multiply", {a, b}), conv(b, {1, 1, 32, 8}, 1)}, {{"axis", 1}});
  y = graph.op("maxpool2d", {y}, {{"kernel", 2}, {"data_format", "channels_first"}});
  y = graph.op("permute", {graph.op("reshape", {y}, {{"shape", IntList{40, 144}}})});
  y = graph.op("layer_norm", {graph.op("attention", {y, y, y})});
  y = graph.op("matmul", {graph.op("reduce_mean", {y}, {{"axes", 0}}), weights({40, 10})});
  graph.add_output("y", graph.op("softmax", {y}));

  const Model model(graph);
  for (int run = 0; run < 3; ++run) model.run(inputs);
  const MemoryStats before = memory_stats();
  const int64_t allocations = uses_of_new;
  model.run(inputs, {}, {.threads = 1});
  // The vector of outputs, and the one output's storage.
  EXPECT_EQ(uses_of_new - allocations, 2);
  EXPECT_EQ(memory_stats().live_bytes, before.live_bytes);
}

TEST(Model, RunsOfFiltersOverChannelsFirstImagesMatchEagerCalls) {
  Random random(7);
  for (const int64_t last_groups : {5, 1}) {
    Graph graph;
    const Tensor image = random.tensor(DType::float32, {2, 5, 13, 21});
    Tensor expected = image;
    Value y = graph.placeholder("x", image.dtype(), image.shape());
    for (const int64_t groups : {int64_t{5}, int64_t{5}, int64_t{5}, last_groups}) {
      const Tensor weights = random.tensor(DType::float32, {3, 3, 5 / groups, 5});
      const Attributes attributes{
          {"padding_mode", "same"}, {"data_format", "channels_first"}, {"groups", groups}};
      expected = call("conv2d", {expected, weights}, attributes)[0];
      y = graph.op("conv2d", {y, graph.constant(weights)}, attributes);
    }
    graph.add_output("y", y);
    EXPECT_TRUE(matches(Model(graph).run({{"x", image}})[0], expected, 1e-3));
  }
}

TEST(Model, GivesResultsThatShareNothing) {
  Graph graph;
  const Value x = graph.placeholder("x", DType::float32, {2, 2});
  const Value negative = graph.op("neg", {x});
  graph.add_output("input", x);
  graph.add_output("view", graph.op("permute", {x}));
  graph.add_output("constant", graph.constant(Tensor::of<float>({1, 2})));
  graph.add_output("once", negative);
  graph.add_output("again", negative);
  graph.add_output("inner view", graph.op("reshape", {graph.op("abs", {x})}, {{"shape", 4}}));
  const Model model(graph);
  std::vector<Tensor> all{Tensor::of<float>({1, 2, 3, 4}, {2, 2})};
  for (int run = 0; run < 2; ++run) {
    for (const Tensor& result : model.run({{"x", all[0]}})) {
      EXPECT_TRUE(result.is_contiguous() && result.is_writable());
      for (const Tensor& other : all) EXPECT_FALSE(result.overlaps(other));
      all.push_back(result);
    }
  }
}

TEST(Model, WritesPartsOfAConcatAndJoinedHeadsInPlace) {
  Graph graph;
  const Value x = graph.placeholder("x", DType::float32, {2, 5, 8});
  const Value weights = graph.constant(Random(3).tensor(DType::float32, {8, 8}));
  const Value first = graph.op("dense", {x, weights});
  const Value both =
      graph.op("concat", {first, graph.op("dense", {first, weights})}, {{"axis", 2}});
  const Value heads = graph.op("attention", {both, both, both});
  const Value joined =
      graph.op("reshape", {graph.op("permute", {heads}, {{"axes", IntList{1, 0, 2}}})},
               {{"shape", IntList{5, 32}}});
  graph.add_output("y", graph.op("softmax", {joined}));
  const std::vector<NamedTensor> inputs{{"x", Random(4).tensor(DType::float32, {2, 5, 8})}};
  std::vector<NodeProfile> profile;
  const Tensor y = Model(graph).run(inputs, {}, {}, &profile)[0];
  std::vector<std::string> ops;
  ops.reserve(profile.size());
  for (const NodeProfile& node : profile) ops.push_back(node.op);
  EXPECT_THAT(ops, testing::ElementsAre("dense", "dense", "attention", "softmax"));
  EXPECT_EQ(profile[0].flops, 2 * 10 * 8 * 8);

  const Tensor w = graph.evaluate(weights);
  const Tensor a = call("dense", {inputs[0].tensor, w})[0];
  const Tensor b = call("concat", {a, call("dense", {a, w})[0]}, {{"axis", 2}})[0];
  const Tensor c = call("attention", {b, b, b})[0].permute({1, 0, 2}).reshape({5, 32});
  EXPECT_TRUE(matches(y, call("softmax", {c})[0], 1e-6));
}

TEST(Model, FlushesSubnormalsOnlyInsideLayers) {
  constexpr float kTiny = 1e-40F;
  Graph graph;
  const Value x = graph.placeholder("x", DType::float32, {2000, 64});
  graph.add_output(
      "layer", graph.op("dense", {x, graph.constant(Random(5).tensor(DType::float32, {64, 64}))}));
  graph.add_output("sum", graph.op("add", {x, x}));
  const Tensor tiny = Tensor::scalar(kTiny).broadcast_to({2000, 64}).clone();
  const std::vector<Tensor> results = Model(graph).run({{"x", tiny}}, {}, {.threads = 4});
#if defined(__x86_64__)
  EXPECT_THAT(values_of(results[0]), testing::Each(0));
#endif
  EXPECT_THAT(values_of(results[1]), testing::Each(2 * kTiny));
  EXPECT_THAT(values_of(call("add", {tiny, tiny}, {}, {.threads = 4})[0]),
              testing::Each(2 * kTiny));
}

TEST(Model, PlansWithinTheThreadLimitOfItsCall) {
  Graph graph;
  graph.add_output("y", graph.op("neg", {graph.placeholder({.name = "x"})}));
  int seen = 0;
  const Rewrite spy{
      .name = "spy",
      .pattern = Pattern(graph),
      .guard = [&](const Graph& /*planned*/, const Match& /*match*/) -> std::optional<std::string> {
        seen = LaunchContext{}.thread_count();
        return "it only looks";
      },
      .replace = [](Graph& /*planned*/, const Match& /*match*/) { return Values{}; }};
  const int usual = LaunchContext{}.thread_count();
  for (const int threads : {1, 3}) {
    Model(graph, {.rewrites = {spy}}).run({{"x", Tensor::scalar(1.0F)}}, {}, {.threads = threads});
    EXPECT_EQ(seen, threads);
  }
  EXPECT_EQ(LaunchContext{}.thread_count(), usual);
}

TEST(Model, ServesManyThreadsWithManyShapes) {
  const Graph graph = layers();
  std::vector<Tensor> expected;
  for (int64_t count = 1; count <= 6; ++count) {
    expected.push_back(Model(graph).run({{"x", rows(count)}})[0]);
  }
  const Model model(graph, {.max_plans = 3});
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int seed = 0; seed < 8; ++seed) {
    threads.emplace_back([&, seed] {
      Random random(seed);
      for (int turn = 0; turn < 40; ++turn) {
        const int64_t count = random.integer(1, 6);
        EXPECT_TRUE(matches(model.run({{"x", rows(count)}})[0], expected[count - 1]));
      }
    });
  }
}

TEST(Model, WorksAgainAfterTheBudgetRefusedARun) {
  const Model model(layers());
  const Tensor x = rows(500);
  const MemoryStats before = memory_stats();
  set_memory_budget(before.live_bytes + kWeightBytes / 2);
  EXPECT_TRUE(refuses([&] { model.run({{"x", x}}); }, "budget", ErrorCode::out_of_memory));
  set_memory_budget(before.budget_bytes);
  EXPECT_EQ(memory_stats().live_bytes, before.live_bytes);
  EXPECT_TRUE(matches(model.run({{"x", x}})[0], Model(layers()).run({{"x", x}})[0]));
}

}  // namespace
}  // namespace ndops::test
