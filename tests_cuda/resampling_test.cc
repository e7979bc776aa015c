#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

TEST(Resampling, AgreesWithTheCpu) {
  Random random(1);
  for (int turn = 0; turn < 40; ++turn) {
    const DType dtype = random.pick({DType::uint8, DType::float32, DType::float64});
    const Tensor images = random.tensor(
        dtype, {2, random.integer(1, 20), random.integer(1, 20), random.pick({1, 3, 4, 8})}, 0,
        255);
    const IntList size{random.integer(1, 20), random.integer(1, 20)};
    const char* const method = random.pick({"nearest", "linear", "cubic", "lanczos", "area"});
    const double tolerance = dtype == DType::uint8 ? 0 : 1e-3;
    EXPECT_TRUE(
        agrees_with_cpu("resample", {images}, {{"size", size}, {"method", method}}, tolerance))
        << "turn " << turn;
    // Float sums in another order may round to the next byte.
    EXPECT_TRUE(agrees_with_cpu("gaussian_blur", {images}, {{"size", random.pick({3, 7})}},
                                dtype == DType::uint8 ? 1 : tolerance))
        << "turn " << turn;
  }
}

TEST(Resampling, WritesIntoSomeChannelsOfAWiderTensor) {
  Random random(2);
  const Tensor x = random.tensor(DType::float32, {2, 3, 5, 8});
  for (const LaunchContext& card : every_card()) {
    for (const int64_t first : {1, 4}) {
      for (const char* method : {"nearest", "linear"}) {
        const Attributes attributes{{"scales", FloatList{1, 2, 2, 1}}, {"method", method}};
        const Tensor expected = random.tensor(DType::float32, {2, 6, 10, 16});
        const Tensor whole = expected.to(card.device);
        call("resize", {x}, attributes, {}, {expected.slice(3, first, 8)});
        call("resize", {x.to(card.device)}, attributes, card, {whole.slice(3, first, 8)});
        EXPECT_TRUE(matches(whole, expected, 1e-6));
      }
    }
  }
}

TEST(PointSampling, AgreesWithTheCpu) {
  Random random(3);
  for (const int64_t channels : {3, 16}) {
    const Tensor x = random.tensor(DType::float32, {2, channels, 5, 7});
    const Tensor grid = random.tensor(DType::float32, {2, 6, 9, 2}, -2, 2);
    for (const char* method : {"nearest", "linear", "cubic"}) {
      EXPECT_TRUE(agrees_with_cpu("grid_sample", {x, grid},
                                  {{"method", method}, {"padding", "reflection"}}, 1e-5));
    }
    for (const char* pooling : {"average", "max"}) {
      EXPECT_TRUE(agrees_with_cpu("roi_align",
                                  {x, random.tensor(DType::float32, {20, 4}, -3, 9),
                                   random.tensor(DType::int64, {20}, 0, 1)},
                                  {{"size", 3}, {"pooling", pooling}}, 1e-5));
    }
  }
}

TEST(Suppression, AgreesWithTheCpu) {
  Random random(4);
  const Tensor boxes = random.tensor(DType::float32, {2, 700, 4}, 0, 1);
  const Tensor scores = random.tensor(DType::float32, {2, 3, 700});
  EXPECT_TRUE(agrees_with_cpu("non_max_suppression_by_class", {boxes, scores},
                              {{"max_output_size", 12}, {"iou_threshold", 0.1}}));
  EXPECT_TRUE(agrees_with_cpu("non_max_suppression_with_scores",
                              {boxes.select(0, 0), scores.select(0, 0).select(0, 0)},
                              {{"sigma", 0.5}, {"score_threshold", 0.8}}, 1e-5));
}

}  // namespace
}  // namespace ndops::test
