#include <benchmark/benchmark.h>

#include "ndops/call.h"

namespace ndops {
namespace {

/// The arguments are the batch, m, k and n.
void matmul(benchmark::State& state, DType dtype) {
  const auto ones = [&](int rows, int columns) {
    const Shape shape{state.range(0), state.range(rows), state.range(columns)};
    return call("cast", {Tensor::scalar(1).broadcast_to(shape)}, {{"dtype", dtype}})[0];
  };
  const Tensor a = ones(1, 2);
  const Tensor b = ones(2, 3);
  for ([[maybe_unused]] auto turn : state) benchmark::DoNotOptimize(call("matmul", {a, b}));
  state.counters["flops"] = {2.0 * a.size() * b.dim(-1),
                             benchmark::Counter::kIsIterationInvariantRate};
}

void square(benchmark::internal::Benchmark* benchmark) {
  benchmark->Args({1, 1024, 1024, 1024})->UseRealTime()->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(matmul, float32, DType::float32)
    ->Apply(square)
    ->Args({1, 128, 384, 1536})
    ->Args({12, 128, 32, 128})
    ->Args({1, 1, 2048, 1000})
    ->Args({10'000, 4, 4, 4});
BENCHMARK_CAPTURE(matmul, float64, DType::float64)->Apply(square);
BENCHMARK_CAPTURE(matmul, float16, DType::float16)->Apply(square);
BENCHMARK_CAPTURE(matmul, int32, DType::int32)->Apply(square);

}  // namespace
}  // namespace ndops
