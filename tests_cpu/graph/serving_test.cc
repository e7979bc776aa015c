// What a service needs of a model: stopping its runs, and getting back the memory that it keeps.

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "ndops/model.h"
#include "ndops/runtime.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

using namespace std::chrono_literals;

constexpr int64_t kEndless = INT64_MAX;

/// Counts up to "turns" in a loop, inside a branch.
Graph counter() {
  Graph graph;
  const Value turns = graph.placeholder("turns", DType::int64, {});
  const Value zero = graph.constant(Tensor::scalar(int64_t{0}));
  const Value one = graph.constant(Tensor::scalar(int64_t{1}));
  const auto count = [&] {
    return graph.while_loop(
        {zero}, [&](const Values& state) { return graph.op("less", {state[0], turns}); },
        [&](const Values& state) { return Values{graph.op("add", {state[0], one})}; });
  };
  graph.add_output("count", graph.if_else(graph.op("greater", {turns, zero}), count,
                                          [&] { return Values{zero}; })[0]);
  return graph;
}

int64_t count_to(const Model& model, int64_t turns, std::shared_ptr<Cancellation> cancellation) {
  const LaunchContext context{.cancellation = std::move(cancellation)};
  return *model.run({{"turns", Tensor::scalar(turns)}}, {}, context)[0].data<int64_t>();
}

/// Needs an arena of about the size of its input "x".
Graph running_sum() {
  Graph graph;
  const Value x = graph.placeholder("x", DType::float32, {kUnknownSize});
  graph.add_output("y", graph.op("reduce_max", {graph.op("cumsum", {x})}));
  return graph;
}

/// Options that call `action` whenever the model plans a graph that has a `neg`.
ModelOptions while_planning(const std::function<void()>& action) {
  Graph sketch;
  sketch.add_output("y", sketch.op("neg", {sketch.placeholder("a", DType::float32, {})}));
  const auto guard = [=](const Graph& /*graph*/, const Match& /*match*/) {
    action();
    return std::optional<std::string>("it only watches");
  };
  const auto replace = [](Graph& /*graph*/, const Match& /*match*/) { return Values{}; };
  return {.rewrites = {
              {.name = "watch", .pattern = Pattern(sketch), .guard = guard, .replace = replace}}};
}

Graph negation() {
  Graph graph;
  graph.add_output("y", graph.op("neg", {graph.placeholder("x", DType::float32, {})}));
  return graph;
}

std::vector<double> negate(const Model& model, std::shared_ptr<Cancellation> cancellation) {
  const LaunchContext context{.cancellation = std::move(cancellation)};
  return values_of(model.run({{"x", Tensor::scalar(2.0F)}}, {}, context)[0]);
}

TEST(Cancellation, ADeadlineEndsAnEndlessLoopAndLeavesNothing) {
  const int64_t before = memory_stats().live_bytes;
  {
    const Model model(counter());
    EXPECT_EQ(count_to(model, 3, std::make_shared<Cancellation>(1h)), 3);
    EXPECT_TRUE(refuses([&] { count_to(model, kEndless, std::make_shared<Cancellation>(5ms)); },
                        "deadline", ErrorCode::deadline_exceeded));
    EXPECT_EQ(count_to(model, 4, std::make_shared<Cancellation>(std::chrono::nanoseconds::max())),
              4);
  }
  EXPECT_EQ(memory_stats().live_bytes, before);
}

TEST(Cancellation, StopsItsOwnRunsFromAnotherThread) {
  const Model model(counter());
  const auto cancellation = std::make_shared<Cancellation>();
  EXPECT_EQ(count_to(model, 3, cancellation), 3);
  EXPECT_EQ(cancellation.use_count(), 1);
  auto endless = std::async(std::launch::async, [&] { count_to(model, kEndless, cancellation); });
  EXPECT_EQ(count_to(model, 10000, nullptr), 10000);
  cancellation->cancel();
  EXPECT_TRUE(refuses([&] { endless.get(); }, "cancelled", ErrorCode::cancelled));
  EXPECT_EQ(count_to(model, 3, nullptr), 3);
}

TEST(Cancellation, StopsALoopWhoseBodiesHaveNoNodes) {
  Graph graph;
  const Value flag = graph.placeholder("flag", DType::boolean, {});
  graph.add_output("y", graph.while_loop(
                            {flag}, [](const Values& state) { return state[0]; },
                            [](const Values& state) { return state; })[0]);
  const Model model(graph);
  model.run({{"flag", Tensor::scalar(false)}});
  const LaunchContext context{.cancellation = std::make_shared<Cancellation>(5ms)};
  EXPECT_TRUE(refuses([&] { model.run({{"flag", Tensor::scalar(true)}}, {}, context); }, "deadline",
                      ErrorCode::deadline_exceeded));
}

TEST(Cancellation, LetsAPlanBeFinishedAndStopsBeforeItsFirstNode) {
  const auto cancellation = std::make_shared<Cancellation>();
  int looks = 0;
  const Model model(negation(), while_planning([&] {
                      ++looks;
                      cancellation->cancel();
                    }));
  EXPECT_TRUE(refuses([&] { negate(model, cancellation); }, "cancelled", ErrorCode::cancelled));
  looks = 0;
  EXPECT_EQ(negate(model, nullptr), std::vector{-2.0});
  EXPECT_EQ(looks, 0);
}

TEST(Cancellation, EndsTheWaitForAnotherThreadsPlan) {
  std::atomic<bool> is_planning{false};
  std::atomic<bool> may_go_on{false};
  const Model model(negation(), while_planning([&] {
                      is_planning = true;
                      while (!may_go_on) std::this_thread::yield();
                    }));
  auto planner = std::async(std::launch::async, [&] { return negate(model, nullptr); });
  while (!is_planning) std::this_thread::yield();
  EXPECT_TRUE(refuses([&] { negate(model, std::make_shared<Cancellation>(5ms)); }, "deadline",
                      ErrorCode::deadline_exceeded));
  may_go_on = true;
  EXPECT_EQ(planner.get(), std::vector{-2.0});
}

TEST(SpareMemory, IdleArenasGiveWayToTheBudgetAndToATrim) {
  constexpr int64_t kCount = 1 << 18;
  const Tensor x = tensor_of(DType::float32, {kCount}, std::vector<double>(kCount, 1));
  const Model model(running_sum());
  const MemoryStats before = memory_stats();
  model.run({{"x", x}});
  ASSERT_GE(memory_stats().live_bytes, before.live_bytes + x.size_in_bytes());

  // There is room for one arena, and each shape needs its own.
  set_memory_budget(before.live_bytes + x.size_in_bytes() * 3 / 2);
  for (const int64_t count : {kCount - 1, kCount - 2, kCount}) {
    EXPECT_NO_THROW(EXPECT_EQ(values_of(model.run({{"x", x.slice(0, 0, count)}})[0])[0], count));
  }
  set_memory_budget(before.budget_bytes);
  trim_memory();
  EXPECT_EQ(memory_stats().live_bytes, before.live_bytes);
}

TEST(SpareMemory, IsTakenWhileModelsRunDropPlansAndDie) {
  const int64_t before = memory_stats().live_bytes;
  std::atomic<bool> is_done{false};
  std::thread trimmer([&] {
    while (!is_done) trim_memory();
  });
  Graph graph = counter();
  graph.add_name("again", graph.op("neg", {graph.value("count")}));
  for (int round = 0; round < 50; ++round) {
    const Model model(graph, {.max_plans = 1});
    EXPECT_EQ(count_to(model, round, nullptr), round);
    EXPECT_EQ(values_of(model.run({{"turns", Tensor::scalar(int64_t{2})}}, {"again"})[0])[0], -2);
  }
  is_done = true;
  trimmer.join();
  graph = Graph();
  EXPECT_EQ(memory_stats().live_bytes, before);
}

}  // namespace
}  // namespace ndops::test
