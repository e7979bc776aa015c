#include <cmath>

#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

TEST(Gray, AgreesWithTheCpuWhereverThePixelsStart) {
  Random random(1);
  for (const DType dtype : dtypes_in(find_op("rgb_to_grayscale").inputs[0].dtypes)) {
    for (const int64_t channels : {3, 4}) {
      const Tensor images = random.tensor(dtype, {random.integer(13000, 13100), channels}, 0, 255);
      EXPECT_TRUE(agrees_with_cpu("rgb_to_grayscale", {images}));
      EXPECT_TRUE(agrees_with_cpu("rgb_to_grayscale", {images}, {}, 0,
                                  [](const Tensor& whole) { return whole.slice(0, 1, 77); }));
    }
  }
}

TEST(Boxes, OverlapInTheCpusOrder) {
  Random random(2);
  for (int turn = 0; turn < 60; ++turn) {
    const Shape shape{random.integer(1, 2), random.pick({1, 9, 64, 65, 150}),
                      random.pick({1, 30, 64, 129}), random.pick({1, 3, 4})};
    const DType dtype = random.pick({DType::uint8, DType::float16, DType::float32});
    const int64_t count = random.pick({0, 1, 5, 33, 300});
    const Tensor boxes = random.tensor(DType::float32, {shape[0], count, 4}, -0.2, 1.2);
    for (int64_t i = 0; i < boxes.size(); ++i) {
      if (random.chance(0.02))
        boxes.mutable_data<float>()[i] = random.pick({NAN, 1e30F, -INFINITY});
    }
    // Often fewer colours than boxes.
    const Tensor colors =
        random.chance(0.3) ? Tensor()
                           : random.tensor(DType::float32, {random.pick({0, 3, 400}), 4}, 0, 255);
    const auto thickness = random.pick<int64_t>({1, 1, 2, 7, INT64_MAX});
    EXPECT_TRUE(agrees_with_cpu("draw_bounding_boxes",
                                {random.tensor(dtype, shape, 0, 255), boxes, colors},
                                {{"thickness", thickness}}))
        << "turn " << turn;
  }
}

TEST(Boxes, NormalizeAsOnTheCpu) {
  Random random(3);
  for (const DType dtype : dtypes_in(kIndices)) {
    EXPECT_TRUE(
        agrees_with_cpu("normalize_boxes", {random.tensor(dtype, {2000, 4}, -5, 1000),
                                            Tensor::empty(DType::uint8, {0, 997, 641, 1})}));
  }
}

}  // namespace
}  // namespace ndops::test
