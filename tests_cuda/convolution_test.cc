#include "ndops/runtime.h"
#include "tests_cpu/support/convolution_reference.h"
#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

using View = Tensor (*)(const Tensor&);

Tensor as_it_is(const Tensor& tensor) {
  return tensor;
}

/// The same values, with the last axis outermost in memory.
Tensor channels_first(const Tensor& tensor) {
  Shape forth{tensor.rank() - 1};
  Shape back;
  for (int axis = 1; axis < tensor.rank(); ++axis) {
    forth.push_back(axis - 1);
    back.push_back(axis);
  }
  back.push_back(0);
  return tensor.permute(forth).clone().permute(back);
}

void expect_reference(const ConvolutionCase& c, std::initializer_list<const char*> algorithms,
                      const LaunchContext& card, View view = as_it_is) {
  const Tensor expected = c.reference();
  std::vector<Tensor> inputs{c.x, c.weights, c.bias, c.residual};
  for (Tensor& input : inputs) {
    if (input.defined()) input = view(input.to(card.device));
  }
  for (const char* algorithm : algorithms) {
    EXPECT_TRUE(matches(call(find_op("convolution"), inputs, c.attributes(algorithm), card)[0],
                        expected, c.error_bound(algorithm)))
        << algorithm << ": " << c.description();
  }
}

void expect_random_cases(int turns, bool for_winograd,
                         std::initializer_list<const char*> algorithms) {
  Random random(turns);
  const std::vector<LaunchContext> cards = every_card();
  for (int turn = 0; turn < turns; ++turn) {
    const ConvolutionCase c = ConvolutionCase::pick(random, for_winograd);
    expect_reference(c, algorithms, cards[turn % cards.size()],
                     random.pick<View>({as_it_is, as_it_is, channels_first, scrambled}));
  }
}

TEST(Convolution, AnyWindowMeetsTheDefinition) {
  expect_random_cases(160, false, {"auto", "direct", "gemm"});
}

TEST(Convolution, WinogradMeetsTheDefinition) {
  expect_random_cases(60, true, {"auto", "winograd_2x2", "winograd_4x4"});
}

TEST(Convolution, PointwiseLayersMeetTheDefinition) {
  Random random(1);
  for (const DType dtype : dtypes_in(kFloats)) {
    for (const int64_t groups : {1, 3}) {
      expect_reference(
          ConvolutionCase::make(random, dtype, 2, {5, 7}, Window::of({1, 1}), groups, 9, 6),
          {"gemm"}, {.device = tested_device()});
    }
  }
}

/// The same values, as some of the channels of a wider tensor.
Tensor among_channels(const Tensor& tensor) {
  const int last = tensor.rank() - 1;
  return call(find_op("concat"), std::vector{tensor, tensor}, {{"axis", last}},
              {.device = tensor.device()})[0]
      .slice(last, tensor.dim(last), tensor.dim(last));
}

TEST(Convolution, LayersOfNetworksMeetTheDefinition) {
  Random random(4);
  const std::vector<LaunchContext> cards = every_card();
  for (int turn = 0; turn < 70; ++turn) {
    const bool is_depthwise = turn % 2 == 0;
    const int64_t size = is_depthwise ? random.pick({3, 5, 7}) : random.pick({1, 1, 3});
    const auto axis = [&] {
      return WindowDimension{.size = size,
                             .stride = random.pick({1, 1, 2}),
                             .padding_low = random.integer(0, size / 2),
                             .padding_high = size / 2};
    };
    const auto channels = [&] { return is_depthwise ? 1 : random.pick({4, 24, 68, 124}); };
    const Shape spatial{random.integer(4, 13), random.integer(4, 13)};
    const Window window({axis(), axis()});
    const int64_t groups = is_depthwise ? random.pick({4, 36}) : random.pick({1, 1, 2});
    const int64_t inputs = channels();
    expect_reference(ConvolutionCase::make(random, DType::float32, 1 + turn % 3, spatial, window,
                                           groups, inputs, channels()),
                     {is_depthwise ? "direct" : "gemm"}, cards[turn / 2 % cards.size()],
                     random.pick<View>({as_it_is, among_channels}));
  }
}

TEST(Convolution, WritesChannelsFirst) {
  Random random(2);
  for (const int64_t outputs : {3, 16}) {
    for (const int64_t size : {1, 2, 3}) {
      const ConvolutionCase c = ConvolutionCase::make(random, DType::float32, 2, {9, 10},
                                                      Window::of({size, size}), 1, 16, outputs);
      EXPECT_TRUE(agrees_with_cpu("conv2d", {c.x.permute({0, 3, 1, 2}), c.weights, c.bias},
                                  {{"data_format", "channels_first"}}, 2 * c.error_bound("auto")));
    }
  }
}

TEST(Convolution, WorksInChunksWithinATightBudget) {
  Random random(3);
  const Device device = tested_device();
  const int64_t budget = memory_stats(device).budget_bytes;
  for (const DType dtype : {DType::float32, DType::float16}) {
    const ConvolutionCase c = ConvolutionCase::make(random, dtype, 2, {41, 43},
                                                    Window::parse("size=3x3 pad=1_1x1_1"), 2, 8, 8);
    // Room for x, the residual and y, but not for all patches or transforms at once.
    set_memory_budget(memory_stats(device).live_bytes + 4 * c.x.size_in_bytes(), device);
    EXPECT_NO_THROW(
        expect_reference(c, {"gemm", "winograd_2x2", "winograd_4x4"}, {.device = device}));
    set_memory_budget(budget, device);
  }
}

}  // namespace
}  // namespace ndops::test
