// The image ops from 1 to 100 megapixels. A constant time a pixel shows that they are linear.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "ndops/call.h"

namespace ndops::bench {
namespace {

using Pattern = bool (*)(int64_t y, int64_t x, int64_t side);

bool coin_flip(int64_t y, int64_t x) {
  uint64_t mixed = (static_cast<uint64_t>(y) << 32 | x) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ (mixed >> 29)) * 0xbf58476d1ce4e5b9;
  return ((mixed ^ (mixed >> 32)) * 0x94d049bb133111eb) >> 63 != 0;
}

bool blobs(int64_t y, int64_t x, int64_t /*side*/) {
  return coin_flip(y / 16, x / 16);
}

bool noise(int64_t y, int64_t x, int64_t /*side*/) {
  return coin_flip(y, x);
}

/// With connectivity 4, the most components that a mask can have.
bool checkerboard(int64_t y, int64_t x, int64_t /*side*/) {
  return (x + y) % 2 == 0;
}

/// One component that winds from the edge to the centre: every second ring, each cut open below its
/// top left corner and joined to the next.
bool spiral(int64_t y, int64_t x, int64_t side) {
  const int64_t ring = std::min({y, x, side - 1 - y, side - 1 - x});
  return (ring % 2 == 0) != (x == ring && y == ring + 1);
}

int64_t side_of(const benchmark::State& state) {
  return std::lround(1000 * std::sqrt(state.range(0)));
}

Tensor draw_mask(const benchmark::State& state, Pattern pattern) {
  const int64_t side = side_of(state);
  Tensor mask = Tensor::empty(DType::uint8, {side, side});
  auto* pixel = mask.mutable_data<uint8_t>();
  for (int64_t y = 0; y < side; ++y) {
    for (int64_t x = 0; x < side; ++x) *pixel++ = pattern(y, x, side) ? 1 : 0;
  }
  return mask;
}

void time_op(benchmark::State& state, std::string_view op, std::initializer_list<Tensor> inputs,
             const Attributes& attributes = {}) {
  call(op, inputs, attributes);  // Fills the allocator's cache.
  for ([[maybe_unused]] const auto turn : state) {
    benchmark::DoNotOptimize(call(op, inputs, attributes));
  }
  state.counters["per_pixel"] = benchmark::Counter(
      static_cast<double>(side_of(state) * side_of(state)),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

void over_sizes(benchmark::internal::Benchmark* cases) {
  cases->ArgName("megapixels")->Arg(1)->Arg(10)->Arg(100);
  cases->MinTime(0.2)->UseRealTime()->Unit(benchmark::kMillisecond);
}

void connected_components(benchmark::State& state, Pattern pattern, int connectivity) {
  time_op(state, "connected_components", {draw_mask(state, pattern)},
          {{"connectivity", connectivity}});
}

BENCHMARK_CAPTURE(connected_components, blobs_8, blobs, 8)->Apply(over_sizes);
BENCHMARK_CAPTURE(connected_components, noise_8, noise, 8)->Apply(over_sizes);
BENCHMARK_CAPTURE(connected_components, spiral_4, spiral, 4)->Apply(over_sizes);
BENCHMARK_CAPTURE(connected_components, checkerboard_4, checkerboard, 4)->Apply(over_sizes);
BENCHMARK_CAPTURE(connected_components, checkerboard_8, checkerboard, 8)->Apply(over_sizes);

void component_stats(benchmark::State& state, Pattern pattern, int connectivity) {
  time_op(state, "component_stats",
          {call("connected_components", {draw_mask(state, pattern)},
                {{"connectivity", connectivity}})[0]});
}

BENCHMARK_CAPTURE(component_stats, blobs_8, blobs, 8)->Apply(over_sizes);
BENCHMARK_CAPTURE(component_stats, spiral_4, spiral, 4)->Apply(over_sizes);
BENCHMARK_CAPTURE(component_stats, checkerboard_8, checkerboard, 8)->Apply(over_sizes);

Tensor photo(const benchmark::State& state) {
  const int64_t side = side_of(state);
  return draw_mask(state, blobs).reshape({side, side, 1}).broadcast_to({1, side, side, 3}).clone();
}

void draw_bounding_boxes(benchmark::State& state) {
  constexpr int kBoxes = 100;
  std::minstd_rand generator;
  std::uniform_real_distribution<float> half(0, 0.5);
  std::vector<float> corners;
  corners.reserve(4 * kBoxes);
  for (int i = 0; i < 4 * kBoxes; ++i) {
    corners.push_back(half(generator) + (i % 4 < 2 ? 0 : corners[i - 2]));
  }
  time_op(state, "draw_bounding_boxes", {photo(state), Tensor::of(corners, {1, kBoxes, 4})});
}

void rgb_to_grayscale(benchmark::State& state) {
  time_op(state, "rgb_to_grayscale", {photo(state)});
}

void threshold(benchmark::State& state) {
  time_op(state, "greater", {draw_mask(state, blobs), Tensor::scalar(uint8_t{0})});
}

void cast_to_float(benchmark::State& state) {
  time_op(state, "cast", {draw_mask(state, blobs)}, {{"dtype", DType::float32}});
}

BENCHMARK(draw_bounding_boxes)->Apply(over_sizes);
BENCHMARK(rgb_to_grayscale)->Apply(over_sizes);
BENCHMARK(threshold)->Apply(over_sizes);
BENCHMARK(cast_to_float)->Apply(over_sizes);

/// The cost of a call itself: validation, dispatch and the output's allocation.
void small_add(benchmark::State& state) {
  const OpDef& add = find_op("add");
  const std::array inputs{Tensor::of<float>({1, 2, 3, 4}), Tensor::of<float>({5, 6, 7, 8})};
  for ([[maybe_unused]] const auto turn : state) benchmark::DoNotOptimize(call(add, inputs));
}

BENCHMARK(small_add);

}  // namespace
}  // namespace ndops::bench
