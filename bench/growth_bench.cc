// Whole jobs at a usual size and at ten times that, with the memory that each takes.

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "ndops/call.h"
#include "ndops/graph_file.h"
#include "ndops/model.h"
#include "ndops/runtime.h"

namespace ndops {
namespace {

double status_mib(std::string_view field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) return std::stod(line.substr(field.size())) / 1024;
  }
  fail(ErrorCode::io, "the process's status has no {}", field);
}

/// Times `job`, and reports by how much it raised the resident memory at most.
void measure_growth(benchmark::State& state, FunctionRef<void()> job) {
  trim_memory();
  std::ofstream("/proc/self/clear_refs") << 5;  // Resets the peak.
  const double before = status_mib("VmRSS:");
  while (state.KeepRunning()) job();
  state.counters["peak_MiB"] = status_mib("VmHWM:") - before;
}

Tensor uniform(const Shape& shape) {
  return call("random_uniform", {},
              {{"shape", IntList(shape.begin(), shape.end())}, {"seed", 1}})[0];
}

/// From a JPEG of that many megapixels to the statistics of its objects.
void growth_with_image(benchmark::State& state) {
  const int64_t height = 1000 * state.range(0);
  const Tensor blobs =
      call("resample", {uniform({height / 20, 50, 3})}, {{"size", IntList{height, 1000}}})[0];
  const Tensor pixels = call("cast", {call("multiply", {blobs, Tensor::scalar(255.F)})[0]},
                             {{"dtype", DType::uint8}})[0];
  const Tensor file = call("encode_image", {pixels}, {{"format", "jpeg"}})[0];
  measure_growth(state, [&] {
    const Tensor gray = call("rgb_to_grayscale", {call("decode_image", {file})[0]})[0];
    const Tensor mask = call("greater", {gray.select(2, 0), Tensor::scalar(uint8_t{150})})[0];
    call("component_stats", {call("connected_components", {mask})[0]});
  });
}

/// Plans four convolutions for a batch of that many, and runs them once.
void growth_with_batch(benchmark::State& state) {
  Graph graph;
  Value y = graph.placeholder("x", DType::float32, {kUnknownSize, 56, 56, 64});
  for (int layer = 0; layer < 4; ++layer) {
    y = graph.op("relu", {graph.op("conv2d", {y, graph.constant(uniform({3, 3, 64, 64}))})});
  }
  graph.add_output("y", y);
  const Tensor x = uniform({state.range(0), 56, 56, 64});
  measure_growth(state, [&] { Model(graph).run({{"x", x}}); });
}

/// Builds, saves, loads, plans and runs a graph of that many nodes.
void growth_with_graph(benchmark::State& state) {
  const auto file = std::filesystem::temp_directory_path() / fmt::format("ndops-{}.ndg", getpid());
  measure_growth(state, [&] {
    Graph graph;
    Value y = graph.placeholder("x", DType::float32, {4, 4});
    const Value weights = graph.constant(uniform({4, 4}));
    for (int64_t nodes = 0; nodes < state.range(0); nodes += 4) {
      const Value product = graph.op("matmul", {graph.op("permute", {y}), weights});
      y = graph.op("tanh", {graph.op("add", {product, y})});
    }
    graph.add_output("y", y);
    save_graph(graph, file);
    Model(load_graph(file)).run({{"x", uniform({4, 4})}});
  });
  std::filesystem::remove(file);
}

BENCHMARK(growth_with_image)->Arg(4)->Arg(40)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(growth_with_batch)->Arg(8)->Arg(80)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(growth_with_graph)->Arg(5000)->Arg(50'000)->Unit(benchmark::kMillisecond)->UseRealTime();

}  // namespace
}  // namespace ndops
