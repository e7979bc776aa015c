#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

Tensor pictures(Random& random, DType dtype, int64_t channels) {
  return random.tensor(dtype, {2, random.integer(1, 23), random.integer(1, 41), channels}, 0,
                       dtype == DType::uint8 ? 255 : 1);
}

DType dtype_of(int turn) {
  return turn % 2 == 0 ? DType::uint8 : DType::float32;
}

TEST(Pixels, PreprocessingAgreesWithTheCpu) {
  Random random(1);
  for (int turn = 0; turn < 32; ++turn) {
    const Tensor images = pictures(random, dtype_of(turn), 1 + turn / 2 % 4);
    const FloatList mean = values_of(random.tensor(DType::float64, {images.dim(3)}));
    EXPECT_TRUE(agrees_with_cpu("normalize_image", {images},
                                {{"mean", mean},
                                 {"reverse_channels", turn / 8 % 2 == 0},
                                 {"data_format", turn < 16 ? "channels_first" : "channels_last"}}))
        << "turn " << turn;
    EXPECT_TRUE(agrees_with_cpu("letterbox", {images},
                                {{"size", IntList{16, 24}}, {"like", "pillow"}},
                                turn % 2 == 0 ? 0 : 1e-5))
        << "turn " << turn;
  }
}

TEST(Pixels, WarpsAgreeWithTheCpu) {
  Random random(2);
  for (int turn = 0; turn < 30; ++turn) {
    const Tensor images = pictures(random, dtype_of(turn), 1 + turn % 5);
    const Attributes attributes{
        {"size", IntList{9, 21}},
        {"method", random.pick({"nearest", "linear", "cubic"})},
        {"border", random.pick({"constant", "reflect", "symmetric", "edge", "wrap"})}};
    EXPECT_TRUE(
        agrees_with_cpu("warp_affine", {images, random.tensor(DType::float32, {2, 3})}, attributes))
        << "turn " << turn;
    EXPECT_TRUE(agrees_with_cpu(
        "crop_quads", {images.select(0, 0), random.tensor(DType::float32, {3, 4, 2}, -2, 30)},
        attributes))
        << "turn " << turn;
  }
}

TEST(Pixels, ColorsAgreeWithTheCpu) {
  Random random(3);
  const std::vector<std::pair<const char*, int>> spaces{{"gray", 1}, {"rgb", 3},   {"bgra", 4},
                                                        {"hsv", 3},  {"ycrcb", 3}, {"lab", 3}};
  for (const DType dtype : {DType::uint8, DType::float32}) {
    for (const auto& [source, channels] : spaces) {
      const Tensor images = pictures(random, dtype, channels);
      for (const auto& target : spaces) {
        EXPECT_TRUE(agrees_with_cpu("convert_color", {images},
                                    {{"source", source}, {"target", target.first}}))
            << source << " to " << target.first;
      }
    }
    const Tensor front = pictures(random, dtype, 4);
    for (const int64_t channels : {3, 4}) {
      const Tensor back = random.tensor(dtype, {front.dim(2), channels}, 0, 200);
      EXPECT_TRUE(agrees_with_cpu("alpha_composite", {back, front}));
    }
    EXPECT_TRUE(agrees_with_cpu("join_alpha", {front, front.select(3, 0).clone()}));
  }
}

TEST(Pixels, ThresholdsAgreeWithTheCpu) {
  Random random(4);
  EXPECT_TRUE(
      agrees_with_cpu("threshold_otsu", {random.tensor(DType::uint8, {5, 97, 101, 1}, 9, 200)}));
  for (int turn = 0; turn < 10; ++turn) {
    const char* const mode = random.pick({"binary", "inverted", "truncate", "to_zero"});
    EXPECT_TRUE(agrees_with_cpu("threshold", {pictures(random, dtype_of(turn), 3)},
                                {{"level", turn % 2 == 0 ? 99 : 0.5}, {"mode", mode}}));
    EXPECT_TRUE(agrees_with_cpu(
        "threshold_adaptive", {pictures(random, DType::uint8, random.pick({1, 3}))},
        {{"size", random.pick({3, 7})}, {"method", turn < 5 ? "mean" : "gaussian"}}));
  }
}

TEST(Pixels, MorphologyAgreesWithTheCpu) {
  Random random(5);
  for (int turn = 0; turn < 12; ++turn) {
    EXPECT_TRUE(agrees_with_cpu("morphological_open",
                                {pictures(random, dtype_of(turn), random.integer(1, 3))},
                                {{"size", IntList{random.integer(1, 9), random.integer(1, 9)}},
                                 {"shape", random.pick({"rectangle", "cross", "ellipse"})}}))
        << "turn " << turn;
  }
}

}  // namespace
}  // namespace ndops::test
