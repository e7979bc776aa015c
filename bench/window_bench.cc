#include <benchmark/benchmark.h>

#include <random>
#include <vector>

#include "ndops/call.h"

namespace ndops {
namespace {

/// Times whole calls of `op` on noise, and reports the input bytes a second.
void windowed(benchmark::State& state, const char* op, DType dtype, const Shape& shape,
              const Attributes& attributes) {
  std::vector<uint8_t> noise(element_count(shape));
  std::minstd_rand random(1);
  for (uint8_t& value : noise) value = static_cast<uint8_t>(random() >> 8);
  const Tensor x = call("cast", {Tensor::of(noise, shape)}, {{"dtype", dtype}})[0];
  for ([[maybe_unused]] auto turn : state) benchmark::DoNotOptimize(call(op, {x}, attributes));
  state.SetBytesProcessed(state.iterations() * x.size_in_bytes());
}

void add(const std::string& name, const char* op, DType dtype, const Shape& shape,
         const Attributes& attributes) {
  benchmark::RegisterBenchmark(fmt::format("{}/{}/{}", op, name, dtype).c_str(), windowed, op,
                               dtype, shape, attributes)
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

void add_image_filters() {
  for (const int64_t side : {3, 15, 51, 301}) {
    const auto add_filter = [&](const char* reducer, DType dtype, int64_t channels) {
      const Shape shape{1080, 1920, channels};
      add(fmt::format("{0}{1}x{1}_1080p_{2}ch", reducer, side, channels), "reduce_window", dtype,
          shape,
          {{"reducer", reducer}, {"window", Window::of({side, side, 1}).with_same_padding(shape)}});
    };
    add_filter("max", DType::uint8, 1);
    add_filter("max", DType::uint8, 3);
    add_filter("sum", DType::float32, 1);
  }
  for (const int64_t size : {100, 10'000}) {
    add(fmt::format("sum{}_signal", size), "reduce_window", DType::float32, {2'000'000},
        {{"reducer", "sum"}, {"window", Window::of({size})}});
  }
}

void add_poolings() {
  struct Layer {
    const char* op;
    int64_t channels, side, kernel, stride, padding;
  };
  for (const Layer& layer : {Layer{"maxpool2d", 64, 112, 3, 2, 1},
                             {"maxpool2d", 128, 56, 2, 2, 0},
                             {"maxpool2d", 256, 20, 5, 1, 2},
                             {"avgpool2d", 192, 35, 3, 1, 1},
                             {"avgpool2d", 2048, 7, 7, 1, 0},
                             {"max_pool_with_argmax", 64, 112, 2, 2, 0}}) {
    const auto [op, channels, side, kernel, stride, padding] = layer;
    for (const bool last : {true, false}) {
      add(fmt::format("{0}x{0}s{1}_{2}x{3}_{4}", kernel, stride, channels, side,
                      last ? "nhwc" : "nchw"),
          op, DType::float32,
          last ? Shape{1, side, side, channels} : Shape{1, channels, side, side},
          {{"kernel", kernel},
           {"strides", stride},
           {"padding", padding},
           {"data_format", last ? "channels_last" : "channels_first"}});
    }
  }
}

[[maybe_unused]] const bool kRegistered = (add_image_filters(), add_poolings(), true);

}  // namespace
}  // namespace ndops
