// Prepared convolutions. What is compared is timed turn by turn within one case, as a shared
// machine's speed changes from one second to the next.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <random>

#include "bench/fma_peak.h"
#include "ndops/call.h"

namespace ndops::bench {
namespace {

Tensor float_noise(const Shape& shape) {
  std::minstd_rand generator;
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<float> values(element_count(shape));
  for (float& value : values) value = uniform(generator);
  return Tensor::of(values, shape);
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The fastest of a few calls, the first of which warms the caches.
double seconds_of(const PreparedOp& layer, const Tensor& x, const LaunchContext& context) {
  double least = INFINITY;
  for (int turn = 0; turn < 3; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    benchmark::DoNotOptimize(layer({x}, context));
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    least = std::min(least, time.count());
  }
  return least;
}

/// An m x k by k x n product, as a 1x1 convolution with bias and ReLU.
void packed_gemm(benchmark::State& state) {
  const int64_t m = state.range(0);
  const int64_t k = state.range(1);
  const int64_t n = state.range(2);
  const LaunchContext context{.threads = static_cast<int>(state.range(3))};
  const PreparedOp layer(find_op("convolution"), {{}, float_noise({1, k, n}), float_noise({n})},
                         {{"algorithm", "gemm"}, {"activation", "relu"}});
  const Tensor x = float_noise({1, m, k});
  std::vector<double> rates;
  std::vector<double> peaks;
  for ([[maybe_unused]] const auto turn : state) {
    const double seconds = seconds_of(layer, x, context);
    state.SetIterationTime(seconds);
    rates.push_back(2e-9 * static_cast<double>(m * k * n) / seconds);
    peaks.push_back(1e-9 * std::max({measure_fma_peak(context), measure_fma_peak(context),
                                     measure_fma_peak(context)}));
  }
  // Another tenant on the same core slows a loop with loads far more than the peak's, which has
  // none. So the best of each tells of the kernel, and the median of the machine.
  state.counters["GFLOPS"] = std::ranges::max(rates);
  state.counters["peak_GFLOPS"] = std::ranges::max(peaks);
  state.counters["of_peak"] = std::ranges::max(rates) / std::ranges::max(peaks);
  state.counters["median_of_peak"] = median(rates) / median(peaks);
}

BENCHMARK(packed_gemm)
    ->ArgNames({"m", "k", "n", "threads"})
    ->Apply([](benchmark::internal::Benchmark* cases) {
      for (const int64_t threads : {1, 0}) {
        cases->Args({1024, 1024, 1024, threads})->Args({2048, 2048, 2048, threads});
        cases->Args({3136, 256, 256, threads})->Args({196, 1024, 1024, threads});
      }
    })
    ->Iterations(15)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

struct Layer {
  int64_t side;
  int64_t inputs;
  int64_t outputs;
  int64_t size = 3;
  int64_t stride = 1;
  int64_t groups = 1;
};

/// The time is that of `auto`. The counters give each algorithm's milliseconds.
void convolution(benchmark::State& state, Layer layer) {
  const Window window = Window::of({layer.size, layer.size}, {layer.stride, layer.stride})
                            .with_same_padding({layer.side, layer.side});
  const bool has_winograd = layer.size == 3 && layer.stride == 1 && layer.groups == 1;
  const Tensor x = float_noise({1, layer.side, layer.side, layer.inputs});
  const Tensor weights =
      float_noise({layer.size, layer.size, layer.inputs / layer.groups, layer.outputs});
  std::map<std::string, PreparedOp> ops;
  for (const std::string algorithm : {"auto", "direct", "gemm", "winograd_2x2", "winograd_4x4"}) {
    if (algorithm.starts_with("winograd") && !has_winograd) continue;
    const Attributes attributes{{"window", window},
                                {"groups", layer.groups},
                                {"algorithm", algorithm},
                                {"activation", "relu"}};
    ops.emplace(algorithm, PreparedOp(find_op("convolution"),
                                      {{}, weights, float_noise({layer.outputs})}, attributes));
  }
  std::map<std::string, std::vector<double>> times;
  for ([[maybe_unused]] const auto turn : state) {
    for (const auto& [algorithm, op] : ops) times[algorithm].push_back(seconds_of(op, x, {}));
    state.SetIterationTime(times["auto"].back());
  }
  times.erase("auto");
  for (const auto& [algorithm, seconds] : times) state.counters[algorithm] = 1e3 * median(seconds);
  if (has_winograd) {
    auto& ms = state.counters;
    ms["winograd_gain"] = std::min(ms["direct"].value, ms["gemm"].value) /
                          std::min(ms["winograd_2x2"].value, ms["winograd_4x4"].value);
  }
}

#define CONVOLUTION_CASE(name, ...)                        \
  BENCHMARK_CAPTURE(convolution, name, Layer{__VA_ARGS__}) \
      ->Iterations(25)                                     \
      ->UseManualTime()                                    \
      ->Unit(benchmark::kMillisecond)

CONVOLUTION_CASE(3x3_16_at_112, 112, 16, 16);
CONVOLUTION_CASE(3x3_32_at_160, 160, 32, 32);
CONVOLUTION_CASE(3x3_64_at_56, 56, 64, 64);
CONVOLUTION_CASE(3x3_128_at_28, 28, 128, 128);
CONVOLUTION_CASE(3x3_256_at_14, 14, 256, 256);
CONVOLUTION_CASE(3x3_512_at_7, 7, 512, 512);
CONVOLUTION_CASE(3x3_64_to_1_at_112, 112, 64, 1);
CONVOLUTION_CASE(first_3x3, 224, 3, 32);
CONVOLUTION_CASE(first_7x7_stride_2, 224, 3, 64, 7, 2);
CONVOLUTION_CASE(1x1_256_at_28, 28, 256, 256, 1);
CONVOLUTION_CASE(1x1_16_to_96_at_112, 112, 16, 96, 1);
CONVOLUTION_CASE(depthwise_144_at_56, 56, 144, 144, 3, 1, 144);
CONVOLUTION_CASE(32_groups_of_4_at_56, 56, 128, 128, 3, 1, 32);

}  // namespace
}  // namespace ndops::bench
