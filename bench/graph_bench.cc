// The matcher on large graphs, and what a node costs beyond its kernel.

#include <benchmark/benchmark.h>

#include "ndops/model.h"

namespace ndops {
namespace {

/// Blocks of y = x * sigmoid(x) + x, each fed by the one before or all by the same value.
Graph blocks(int64_t node_count, bool fan_out) {
  Graph graph;
  const Value input = graph.placeholder("x", DType::float32, {4});
  Value last = input;
  for (int64_t i = 0; i < node_count; i += 3) {
    const Value x = fan_out ? input : last;
    last = graph.op("add", {graph.op("multiply", {graph.op("sigmoid", {x}), x}), last});
  }
  graph.add_output("y", last);
  return graph;
}

/// SiLU, or with `has_two_outputs` any two sigmoids of one value.
void match(benchmark::State& state, bool fan_out, bool has_two_outputs) {
  const Graph graph = blocks(state.range(0), fan_out);
  Graph sketch;
  const Value x = sketch.placeholder({"x"});
  const Value gate = sketch.op("sigmoid", {x});
  sketch.add_output("y", has_two_outputs ? gate : sketch.op("multiply", {x, gate}));
  if (has_two_outputs) sketch.add_output("z", sketch.op("sigmoid", {x}));
  const Pattern pattern(sketch);
  size_t found = 0;
  while (state.KeepRunning()) found = find_matches(graph, pattern).size();
  state.counters["matches"] = static_cast<double>(found);
}

void sizes(benchmark::internal::Benchmark* cases) {
  cases->Arg(10'000)->Arg(100'000)->Arg(1'000'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(match, chain, false, false)->Apply(sizes);
BENCHMARK_CAPTURE(match, fan_out, true, false)->Apply(sizes);
BENCHMARK_CAPTURE(match, siblings, true, true)->Apply(sizes);

void node_overhead(benchmark::State& state) {
  constexpr int64_t kNodes = 300;
  const Model model(blocks(kNodes, false), {.optimize = false});
  const std::vector<NamedTensor> inputs{{"x", Tensor::of<float>({-1, -2, -3, 0})}};
  while (state.KeepRunningBatch(kNodes)) benchmark::DoNotOptimize(model.run(inputs));
}
BENCHMARK(node_overhead);

}  // namespace
}  // namespace ndops
