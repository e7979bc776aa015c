#include <cmath>

#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

constexpr std::array kReducers{"max", "min", "sum"};

/// Whole numbers, so that sums are exact in any order. Floats get a NaN and infinities by chance.
Tensor small_integers(Random& random, DType dtype, const Shape& shape) {
  std::vector<double> values(element_count(shape));
  const bool is_unsigned = kUnsignedIntegers.contains(dtype);
  for (double& value : values) value = random.integer(0, 255) - (is_unsigned ? 0 : 128);
  for (const double special : {NAN, INFINITY, -INFINITY}) {
    if (kFloats.contains(dtype) && !values.empty() && random.chance(0.3)) {
      values[random.integer(0, std::ssize(values) - 1)] = special;
    }
  }
  return tensor_of(dtype, shape, values);
}

/// Sizes from `least` to `most` under windows up to `window_sizes`, where 0 is a trivial dimension.
void compare_random_windows(int turns, const Shape& least, const Shape& most,
                            const Shape& window_sizes) {
  Random random(element_count(most));
  const auto rarely = [&] { return random.chance(0.25) ? random.integer(2, 4) : 1; };
  const std::vector<DType> dtypes = dtypes_in(kNumbers);
  for (int turn = 0; turn < turns; ++turn) {
    Shape shape = least;
    std::vector<WindowDimension> dimensions(least.size());
    for (int axis = 0; axis < shape.size(); ++axis) {
      shape[axis] = random.integer(least[axis], most[axis]);
      if (window_sizes[axis] == 0) continue;
      const int64_t size = random.integer(1, window_sizes[axis]);
      const auto padding = [&] { return random.integer(-2, size + 1); };
      dimensions[axis] = {size, rarely(), padding(), padding(), rarely(), rarely()};
    }
    const Tensor x = small_integers(random, dtypes[turn / 3 % dtypes.size()], shape);
    const Window window(dimensions);
    const bool is_view = random.chance(0.2);
    ASSERT_TRUE(agrees_with_cpu(
        "reduce_window", {x}, {{"reducer", kReducers[turn % 3]}, {"window", window}}, 0,
        [&](const Tensor& whole) { return is_view ? scrambled(whole) : whole; }))
        << fmt::format("{} of {} under {}", kReducers[turn % 3], x.spec(), window);
  }
}

TEST(ReduceWindow, SmallTensorsOfAnyRank) {
  compare_random_windows(36, {}, {}, {});
  compare_random_windows(144, {0, 0}, {12, 40}, {5, 9});
  compare_random_windows(72, {1, 1, 1, 1}, {4, 5, 5, 6}, {3, 3, 3, 3});
}

TEST(ReduceWindow, ChannelsInPacks) {
  compare_random_windows(72, {1, 1, 1, 16}, {2, 6, 20, 16}, {0, 3, 12, 0});
}

TEST(ReduceWindow, LinesOfPictures) {
  compare_random_windows(72, {1, 256}, {4, 5000}, {3, 32});
  compare_random_windows(72, {1, 130, 2}, {4, 1500, 4}, {3, 7, 0});
}

TEST(ReduceWindow, LongWindows) {
  compare_random_windows(144, {20}, {250}, {90});
  compare_random_windows(72, {40, 1}, {150, 40}, {60, 0});
  compare_random_windows(36, {32, 40, 1}, {40, 90, 3}, {12, 40, 0});
}

TEST(ReduceWindow, FewWindowsAreSharedAmongThreads) {
  Random random(1);
  const Tensor x = small_integers(random, DType::int32, {2, 20'000, 4});
  for (const char* window : {"size=1x20000x1", "size=2x3000x1 stride=1x7000x1 rhs_dilate=1x2x1"}) {
    EXPECT_TRUE(agrees_with_cpu("reduce_window", {x}, {{"reducer", "sum"}, {"window", window}}));
  }
}

TEST(ReduceWindow, HugeNumbersNeitherOverflowNorTakeLong) {
  constexpr int64_t kHuge = int64_t{1} << 61;
  Random random(2);
  const Tensor x = small_integers(random, DType::int32, {300});
  for (const WindowDimension& d : std::vector<WindowDimension>{
           {.size = kHuge, .padding_low = kHuge - 1},
           {.size = 2, .stride = kHuge, .padding_low = kHuge, .padding_high = kHuge},
           {.size = 2, .padding_low = kHuge, .window_dilation = kHuge},
           {.padding_low = -2 * kHuge, .padding_high = 2 * kHuge},
           {.size = 20,
            .stride = kHuge >> 9,
            .base_dilation = kHuge >> 9,
            .window_dilation = kHuge >> 8}}) {
    EXPECT_TRUE(
        agrees_with_cpu("reduce_window", {x}, {{"reducer", "sum"}, {"window", Window({d})}}))
        << to_string(d);
  }
}

TEST(Pooling, AgreesWithTheCpu) {
  Random random(3);
  const std::vector<DType> dtypes = dtypes_in(kNumbers);
  for (int turn = 0; turn < 72; ++turn) {
    const int64_t rank = random.integer(1, 3);
    Shape shape = Shape::filled(rank + 2, 0);
    for (int64_t& size : shape) size = random.integer(1, 5);
    const Attributes window{{"kernel", IntList{random.integer(1, 3)}},
                            {"strides", IntList{random.integer(1, 2)}},
                            {"dilations", IntList{random.integer(1, 2)}},
                            {"padding", IntList{random.integer(0, 2)}},
                            {"ceil_mode", random.chance(0.5)},
                            {"data_format", random.pick({"channels_first", "channels_last"})}};
    const auto with = [&](const Attribute& own) {
      Attributes all = window;
      all.push_back(own);
      return all;
    };
    SCOPED_TRACE(turn);
    EXPECT_TRUE(agrees_with_cpu("max_pool_with_argmax",
                                {small_integers(random, dtypes[turn % dtypes.size()], shape)},
                                with({"include_batch", random.chance(0.5)})));
    const Tensor x = random.tensor(DType::float32, shape);
    EXPECT_TRUE(agrees_with_cpu(fmt::format("avgpool{}d", rank), {x},
                                with({"count_padding", random.chance(0.5)}), 1e-6));
    EXPECT_TRUE(agrees_with_cpu(fmt::format("pnormpool{}d", rank), {x},
                                with({"p", random.integer(1, 3)}), 1e-5));
  }
}

}  // namespace
}  // namespace ndops::test
