#include <cmath>

#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

/// Regions of all sizes: each pixel mostly repeats a neighbour.
Tensor patchy(Random& random, DType dtype, const Shape& shape) {
  const double coherence = random.pick({0.0, 0.5, 0.95, 1.0});
  const double density = random.pick({0.2, 0.45, 0.6, 0.9});
  const int64_t kinds = random.pick({1, 1, 3});
  const int64_t width = shape.back();
  std::vector<double> values(element_count(shape));
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    if (i > width && random.chance(coherence)) {
      values[i] = values[i - random.pick<int64_t>({1, width})];
    } else if (kFloats.contains(dtype) && random.chance(0.03)) {
      values[i] = random.pick<double>({NAN, -0.0});
    } else if (random.chance(density)) {
      values[i] = static_cast<double>(random.integer(1, kinds));
    }
  }
  return tensor_of(dtype, shape, values);
}

/// Sides around those of words and tiles.
Shape random_batch(Random& random) {
  const int64_t width = random.pick({1, 2, 5, 31, 32, 33, 64, 70, 130, 256, 257, 530});
  const int64_t height = width < 100 ? random.pick({1, 7, 130, 300}) : random.pick({1, 2, 33, 70});
  return {random.pick({1, 1, 3}), height, width};
}

TEST(Labels, EqualTheCpus) {
  Random random(1);
  const std::vector<DType> dtypes = dtypes_in(kNumbersAndBool);
  for (size_t turn = 0; turn < 10 * dtypes.size(); ++turn) {
    const Tensor images = patchy(random, dtypes[turn % dtypes.size()], random_batch(random));
    EXPECT_TRUE(agrees_with_cpu("connected_components", {images},
                                {{"connectivity", random.pick({4, 8})},
                                 {"per_image", random.chance(0.5)},
                                 {"dtype", random.pick({DType::int32, DType::int64})}}))
        << "turn " << turn;
  }
}

TEST(Labels, FollowPathsThroughManyTiles) {
  constexpr int64_t kHeight = 100;
  constexpr int64_t kWidth = 601;
  using Pattern = bool (*)(int64_t y, int64_t x);
  const std::array<Pattern, 4> patterns{
      [](int64_t y, int64_t x) { return x % 2 == 0 || y == (x % 4 == 1 ? kHeight - 1 : 0); },
      [](int64_t y, int64_t x) { return y % 2 == 0 || x == (y % 4 == 1 ? kWidth - 1 : 0); },
      [](int64_t y, int64_t x) { return (x + y) % 3 == 0; },
      [](int64_t y, int64_t x) { return (x + 2 * y) % 3 == 0; }};
  for (const Pattern pattern : patterns) {
    std::vector<uint8_t> pixels(kHeight * kWidth);
    for (int64_t i = 0; i < kHeight * kWidth; ++i) pixels[i] = pattern(i / kWidth, i % kWidth);
    for (const int connectivity : {4, 8}) {
      EXPECT_TRUE(agrees_with_cpu("connected_components", {Tensor::of(pixels, {kHeight, kWidth})},
                                  {{"connectivity", connectivity}}));
    }
  }
}

TEST(Stats, EqualTheCpus) {
  Random random(2);
  for (int turn = 0; turn < 60; ++turn) {
    const Tensor images = patchy(random, DType::uint8, random_batch(random));
    const DType dtype = random.pick({DType::int32, DType::int64});
    EXPECT_TRUE(agrees_with_cpu("component_stats",
                                call("connected_components", {images}, {{"dtype", dtype}})))
        << "turn " << turn;
  }
}

TEST(Stats, TakeScatteredAndMissingLabels) {
  Random random(3);
  EXPECT_TRUE(
      agrees_with_cpu("component_stats", {random.tensor(DType::uint8, {150, 261}, 0, 255)}));
  EXPECT_TRUE(
      agrees_with_cpu("component_stats", {random.tensor(DType::uint16, {131, 140}, 0, 20000)}));
  EXPECT_TRUE(agrees_with_cpu("component_stats", {random.tensor(DType::int32, {2, 9, 9}, 0, 0)}));
}

TEST(Stats, RefuseWhatTheCpuRefuses) {
  for (const LaunchContext& card : every_card()) {
    const auto measure = [&](const std::vector<int32_t>& labels) {
      return [=] {
        call("component_stats", {Tensor::of(labels, {3, 1, 2}).to(card.device)}, {}, card);
      };
    };
    EXPECT_TRUE(refuses(measure({1, 0, 2, -7, 0, 3}), "labels must not be negative, got -7"));
    EXPECT_TRUE(refuses(measure({1, 2, 3, 0, 3, 2}), "label 2 occurs in images 0 and 2"));
  }
}

}  // namespace
}  // namespace ndops::test
