#include <cmath>

#include "helpers/convolution/algorithm.h"
#include "ndops/runtime.h"
#include "tests_cpu/support/convolution_reference.h"

namespace ndops::test {
namespace {

constexpr std::array kAlgorithms{"auto", "direct", "gemm", "winograd_2x2", "winograd_4x4"};

std::span<const char* const> algorithms_for(const ConvolutionCase& c) {
  return std::span(kAlgorithms).first(winograd_serves(c.window) ? kAlgorithms.size() : 3);
}

Tensor convolve(const ConvolutionCase& c, const char* algorithm,
                const LaunchContext& context = {}) {
  return call("convolution", {c.x, c.weights, c.bias, c.residual}, c.attributes(algorithm),
              context)[0];
}

void expect_every_algorithm_to_match(const ConvolutionCase& c) {
  const Tensor expected = c.reference();
  for (const char* algorithm : algorithms_for(c)) {
    SCOPED_TRACE(fmt::format("{}: {}", algorithm, c.description()));
    for_each_configuration([&](const LaunchContext& context) {
      EXPECT_TRUE(matches(convolve(c, algorithm, context), expected, c.error_bound(algorithm)));
    });
  }
}

ConvolutionCase same_3x3(Random& random, int64_t height, int64_t width, int64_t inputs,
                         int64_t outputs) {
  return ConvolutionCase::make(random, DType::float32, 1, {height, width},
                               Window::parse("size=3x3 pad=1_1x1_1"), 1, inputs, outputs);
}

TEST(Convolution, MatchesAPlainLoopOverRandomWindows) {
  Random random(1);
  for (int turn = 0; turn < 250; ++turn) {
    ConvolutionCase c = ConvolutionCase::pick(random, turn % 3 == 0);
    if (turn % 5 == 0) c.x = scrambled(c.x);
    if (turn % 7 == 0) c.weights = scrambled(c.weights);
    expect_every_algorithm_to_match(c);
  }
}

/// The same values among the channels of a wider tensor, whose others are 9.
Tensor channel_slice(const Tensor& tensor, int64_t before, Tensor* whole = nullptr) {
  if (!tensor.defined()) return tensor;
  Shape shape = tensor.shape();
  shape.back() += before + 3;
  const Tensor wide = tensor_of(tensor.dtype(), {}, {9}).broadcast_to(shape).clone();
  if (whole != nullptr) *whole = wide;
  Tensor slice = wide.slice(-1, before, tensor.dim(-1));
  slice.copy_from(tensor);
  return slice;
}

/// The same values, with the axes in memory in this order.
Tensor stored_as(const Tensor& tensor, const Shape& order) {
  Shape back = order;
  for (int axis = 0; axis < order.size(); ++axis) back[order[axis]] = axis;
  return tensor.permute(order).clone().permute(back);
}

Tensor channels_first(const Tensor& tensor) {
  if (!tensor.defined()) return tensor;
  Shape order{0, tensor.rank() - 1};
  for (int axis = 1; axis + 1 < tensor.rank(); ++axis) order.push_back(axis);
  return stored_as(tensor, order);
}

Tensor outputs_first(const Tensor& weights) {
  Shape order{weights.rank() - 1, weights.rank() - 2};
  for (int axis = 0; axis + 2 < weights.rank(); ++axis) order.push_back(axis);
  return stored_as(weights, order);
}

TEST(Convolution, ServesChannelSlicesAndChannelsFirstViews) {
  Random random(8);
  for (int turn = 0; turn < 80; ++turn) {
    const ConvolutionCase c = ConvolutionCase::pick(random, turn % 2 == 0);
    const Tensor expected = c.reference();
    const Tensor weights = outputs_first(c.weights);
    const Tensor blank = random.tensor(expected.dtype(), expected.shape());
    for (const char* algorithm : algorithms_for(c)) {
      SCOPED_TRACE(fmt::format("{}: {}", algorithm, c.description()));
      const double bound = c.error_bound(algorithm);
      for_each_configuration([&](const LaunchContext& context) {
        Tensor got;
        Tensor wanted;
        channel_slice(expected, 2, &wanted);
        call("convolution", {channel_slice(c.x, 5), weights, c.bias, channel_slice(c.residual, 1)},
             c.attributes(algorithm), context, {channel_slice(blank, 2, &got)});
        EXPECT_TRUE(matches(got, wanted, bound));
        got = channels_first(blank);
        call("convolution", {channels_first(c.x), weights, c.bias, channels_first(c.residual)},
             c.attributes(algorithm), context, {got});
        EXPECT_TRUE(matches(got, expected, bound));
      });
    }
  }
}

TEST(Convolution, DenseIsAWindowOfOnePixel) {
  Random random(9);
  for (int turn = 0; turn < 40; ++turn) {
    const int64_t rows = random.pick<int64_t>({1, 1, 2, 7, 50});
    const int64_t depth = random.pick<int64_t>({1, 5, 64, 513});
    const int64_t columns = random.pick<int64_t>({1, 10, 48, 150});
    const ConvolutionCase c = ConvolutionCase::make(random, DType::float32, 1 + turn % 2, {rows},
                                                    Window::of({1}), 1, depth, columns);
    const Tensor expected = c.reference();
    const Tensor weights = (turn % 3 == 0 ? c.weights : outputs_first(c.weights)).select(0, 0);
    for_each_configuration([&](const LaunchContext& context) {
      const Tensor blank = random.tensor(DType::float32, expected.shape());
      const Tensor y = turn % 4 < 2 ? channel_slice(blank, 1) : scrambled(blank);
      call("dense", {channel_slice(c.x, 4), weights, c.bias, c.residual},
           {{"activation", c.activation},
            {"activation_parameters", c.parameters},
            {"residual_last", c.residual_last}},
           context, {y});
      EXPECT_TRUE(matches(y, expected, c.error_bound("gemm"))) << c.description();
    });
  }
}

TEST(Convolution, MatchesWhereTheWorkIsCutIntoBlocksAndPasses) {
  Random random(2);
  expect_every_algorithm_to_match(same_3x3(random, 83, 70, 5, 20));
  expect_every_algorithm_to_match(same_3x3(random, 9, 11, 130, 135));
  expect_every_algorithm_to_match(same_3x3(random, 3, 5, 1100, 21));
  expect_every_algorithm_to_match(same_3x3(random, 2, 7, 512, 259));
  expect_every_algorithm_to_match(same_3x3(random, 8, 8, 0, 16));
  // Groups whose Winograd filters stay untransformed, under tiles that do not fill their sets.
  expect_every_algorithm_to_match(ConvolutionCase::make(
      random, DType::float32, 1, {3, 18}, Window::parse("size=3x3 pad=1_1x1_1"), 2, 150, 141));
  expect_every_algorithm_to_match(
      ConvolutionCase::make(random, DType::float32, 2, {41, 37},
                            Window::parse("size=4x4 pad=2_2x2_2 lhs_dilate=2x3"), 1, 4, 9));
}

TEST(Convolution, DepthwiseWindowsOfEverySlidingKernelMatch) {
  Random random(10);
  for (const int64_t size : {3, 5, 7}) {
    for (int turn = 0; turn < 12; ++turn) {
      const WindowDimension down{.size = random.integer(1, 5),
                                 .stride = random.integer(1, 2),
                                 .padding_low = 2,
                                 .padding_high = 3,
                                 .window_dilation = random.integer(1, 2)};
      const WindowDimension across{.size = size,
                                   .stride = 1 + turn % 2,
                                   .padding_low = random.integer(-1, 9),
                                   .padding_high = random.integer(0, 4),
                                   .reversed = random.chance(0.3)};
      ConvolutionCase c = ConvolutionCase::make(
          random, DType::float32, 2, {random.integer(7, 9), random.integer(8, 60)},
          Window({down, across}), random.pick<int64_t>({3, 16, 37}), 1, 1);
      if (turn % 3 == 0) c.x = channel_slice(c.x, 2);
      const Tensor expected = c.reference();
      for_each_configuration([&](const LaunchContext& context) {
        EXPECT_TRUE(matches(convolve(c, "direct", context), expected, c.error_bound("direct")))
            << c.description();
      });
    }
  }
}

TEST(Convolution, DepthwiseWindowsOverPlanesMatch) {
  Random random(11);
  for (int turn = 0; turn < 40; ++turn) {
    const auto axis = [&] {
      return WindowDimension{.size = 3 + turn % 2 * 2,
                             .padding_low = random.integer(-2, 9),
                             .padding_high = random.integer(-1, 4),
                             .reversed = random.chance(0.3)};
    };
    const Shape spatial{random.pick<int64_t>({9, 14, 45}), random.pick<int64_t>({9, 16, 37, 150})};
    const Window window({axis(), axis()});
    const int64_t batch = random.integer(1, 2);
    ConvolutionCase c = ConvolutionCase::make(random, DType::float32, batch, spatial, window, 3, 1,
                                              random.pick({1, 1, 2}));
    c.residual = {};
    const Tensor expected = c.reference();
    for_each_configuration([&](const LaunchContext& context) {
      const Tensor got = channels_first(random.tensor(DType::float32, expected.shape()));
      call("convolution", {channels_first(c.x), c.weights, c.bias}, c.attributes("direct"), context,
           {got});
      EXPECT_TRUE(matches(got, expected, c.error_bound("direct"))) << c.description();
    });
  }
}

TEST(Convolution, GivesTheSameBitsOnAnyThreadsAndInBands) {
  Random random(3);
  // Large enough for a strided input to be converted in several bands.
  for (const char* window :
       {"size=3x3 pad=1_2x1_1", "size=3x2 stride=3x1 pad=-2_9x0_0 lhs_dilate=2x1"}) {
    const ConvolutionCase c = ConvolutionCase::make(random, DType::float32, 2, {301, 250},
                                                    Window::parse(window), 1, 16, 6);
    ConvolutionCase strided = c;
    strided.x = winograd_serves(c.window) ? channels_first(c.x) : scrambled(c.x);
    for (const char* algorithm : algorithms_for(c)) {
      const Tensor expected = convolve(c, algorithm, {.threads = 1});
      EXPECT_TRUE(matches(convolve(c, algorithm, {.threads = 5}), expected)) << algorithm;
      EXPECT_TRUE(matches(convolve(strided, algorithm), expected)) << algorithm;
    }
  }
}

TEST(Convolution, ScratchMemoryDoesNotGrowWithTheImage) {
  Random random(4);
  const int64_t budget = memory_stats().budget_bytes;
  for (const DType dtype : {DType::float32, DType::float16}) {
    const Tensor weights = random.tensor(dtype, {3, 3, 16, 16});
    const Tensor x = random.tensor(dtype, {16}).broadcast_to({1, 1002, 1002, 16}).clone();
    const Tensor y = Tensor::empty(dtype, {1, 1000, 1000, 16});
    // A float32 copy of either image would take 64 MB.
    set_memory_budget(memory_stats().live_bytes + (dtype == DType::float32 ? 5 << 20 : 10 << 20));
    for (const char* algorithm : kAlgorithms) {
      EXPECT_NO_THROW(
          call("convolution", {x, weights}, {{"algorithm", algorithm}}, {.threads = 2}, {y}));
    }
    set_memory_budget(budget);
  }
}

TEST(Convolution, ANanSpreadsNoFurtherThanItsWinogradTiles) {
  Random random(5);
  ConvolutionCase c = same_3x3(random, 16, 16, 2, 1);
  c.activation = "relu";
  c.parameters = {};
  c.x.mutable_data<float>()[(5 * 16 + 5) * 2] = NAN;
  // The window reaches rows and columns 4 to 6, which lie in the tiles from 4 to 7.
  for (const auto& [algorithm, last] :
       {std::pair("direct", 6), {"gemm", 6}, {"winograd_2x2", 7}, {"winograd_4x4", 7}}) {
    for_each_configuration([&, algorithm = algorithm, last = last](const LaunchContext& context) {
      const std::vector<double> y = values_of(convolve(c, algorithm, context));
      for (int i = 0; i < 256; ++i) {
        const auto within = [&](int end) {
          return std::min(i / 16, i % 16) >= 4 && std::max(i / 16, i % 16) <= end;
        };
        EXPECT_TRUE(std::isnan(y[i]) ? within(last) : !within(6)) << algorithm << " at " << i;
      }
    });
  }
}

TEST(Convolution, APreparedLayerServesImagesOfAnySize) {
  Random random(6);
  ConvolutionCase c = same_3x3(random, 1, 1, 24, 24);
  c.residual = {};
  const PreparedOp layer(find_op("convolution"), {{}, c.weights, c.bias}, c.attributes("auto"));
  for (const int64_t side : {1, 20, 2, 20}) {
    c.x = random.tensor(DType::float32, {1, side, side, 24});
    EXPECT_TRUE(matches(layer({c.x})[0], convolve(c, "auto")));
  }
}

TEST(Convolution, TheCostModelSuitsTheLayer) {
  const auto choice = [](int64_t side, cpu::Channels channels, const char* window, int64_t lanes) {
    const ConvolutionSpec spec{DType::float32,
                               {1, side, side, channels.all_inputs()},
                               {1, side, side, channels.all_outputs()},
                               Window::parse(window),
                               channels.groups};
    return cpu::choose_algorithm(spec, channels, lanes, 4);
  };
  for (const int64_t lanes : {8, 16}) {
    EXPECT_EQ(choice(56, {1, 64, 64}, "size=3x3", lanes), ConvolutionAlgorithm::winograd_4x4);
    // Only AVX-512 can spare itself the streaming of 36 points a filter.
    EXPECT_EQ(choice(7, {1, 512, 512}, "size=3x3", lanes) == ConvolutionAlgorithm::winograd_4x4,
              lanes == 16);
    EXPECT_EQ(choice(56, {1, 64, 64}, "size=1x1", lanes), ConvolutionAlgorithm::gemm);
    EXPECT_EQ(choice(224, {1, 3, 32}, "size=3x3", lanes), ConvolutionAlgorithm::gemm);
    EXPECT_EQ(choice(56, {144, 1, 1}, "size=3x3", lanes), ConvolutionAlgorithm::direct);
    EXPECT_EQ(choice(56, {1, 64, 1}, "size=5x5", lanes), ConvolutionAlgorithm::direct);
  }
}

TEST(Convolution, RefusesWhatDoesNotFit) {
  Random random(7);
  const ConvolutionCase c = same_3x3(random, 6, 6, 4, 2);
  const auto with = [&](const Attributes& attributes, const Tensor& bias = {},
                        const Tensor& residual = {}) {
    return [=] { call("convolution", {c.x, c.weights, bias, residual}, attributes); };
  };
  EXPECT_TRUE(refuses(with({{"groups", 3}}), "3 groups do not divide"));
  EXPECT_TRUE(refuses(with({{"groups", 2}}), "take 4 channels a group"));
  EXPECT_TRUE(refuses(with({{"window", "size=2x3"}}), "size of the weights"));
  EXPECT_TRUE(refuses(with({{"window", "size=3"}}), "has 1 dimensions"));
  EXPECT_TRUE(refuses(with({{"window", "size=3x3 stride=1x4000000000"}}), "2^31"));
  EXPECT_TRUE(refuses(with({{"window", "size=3x3 rhs_dilate=1x2"}, {"algorithm", "winograd_4x4"}}),
                      "winograd_4x4 serves only"));
  EXPECT_TRUE(refuses(with({}, random.tensor(DType::float32, {3})), "bias must be [2]"));
  EXPECT_TRUE(refuses(with({}, {}, c.x), "residual must have"));
  EXPECT_TRUE(refuses(with({{"activation", "clip"}}), "clip takes the lowest and the highest"));
  EXPECT_TRUE(refuses(with({{"activation_parameters", FloatList{1}}}), "none takes no values"));
  EXPECT_TRUE(refuses([&] { call("dense", {c.x, c.weights}); }, "weights must be [4, n]"));
}

}  // namespace
}  // namespace ndops::test
