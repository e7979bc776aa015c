#include <algorithm>
#include <cmath>

#include "core/box_geometry.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

/// Asks of every pixel, for every box, whether it is inside and near an edge.
Tensor reference_drawing(const Tensor& images, const Tensor& boxes, const Tensor& colors,
                         int64_t thickness) {
  std::vector<double> pixels = values_of(images);
  const std::vector<float> corners = boxes.to_vector<float>();
  const std::vector<double> palette = values_of(colors);
  Shape at{0, 0, 0, 0};
  for (double& value : pixels) {
    for (int64_t box = 0; box < boxes.dim(1); ++box) {
      double nearest_edge = INFINITY;
      for (int side = 0; side < 4; ++side) {
        const float unit = corners[(at[0] * boxes.dim(1) + box) * 4 + side];
        const double edge = std::trunc(unit * static_cast<float>(images.dim(1 + side % 2) - 1));
        const double inward = (static_cast<double>(at[1 + side % 2]) - edge) * (side < 2 ? 1 : -1);
        nearest_edge = std::isnan(inward) ? -1 : std::min(nearest_edge, inward);
      }
      if (nearest_edge >= 0 && nearest_edge < static_cast<double>(thickness)) {
        value = palette[box % colors.dim(0) * colors.dim(1) + at[3]];
      }
    }
    next_index(at, images.shape());
  }
  return tensor_of(images.dtype(), images.shape(), pixels);
}

TEST(DrawBoundingBoxes, MatchesAPlainLoop) {
  Random random(1);
  for (int turn = 0; turn < 60; ++turn) {
    // Every tenth is large enough for several bands and threads.
    const int64_t longest = turn % 10 == 0 ? 300 : 40;
    const Shape shape{random.integer(1, 2), random.integer(longest / 2 - 19, longest),
                      random.integer(longest / 2 - 19, longest), random.pick<int64_t>({1, 3, 4})};
    const DType dtype = random.pick({DType::uint8, DType::float16, DType::float32});
    const Tensor images = random.tensor(dtype, shape, 0, 100);
    const Tensor boxes =
        random.tensor(DType::float32, {shape[0], random.integer(1, 12), 4}, -0.3, 1.3);
    auto* corners = boxes.mutable_data<float>();
    for (int64_t i = 0; i < boxes.size(); ++i) {
      if (i % 4 >= 2 && corners[i] < corners[i - 2] && random.chance(0.9)) {
        std::swap(corners[i], corners[i - 2]);
      }
      if (random.chance(0.02)) corners[i] = random.pick({NAN, 1e30F, -1e30F});
    }
    const Tensor colors =
        call("cast", {random.tensor(DType::uint8, {3, 5}, 0, 255)}, {{"dtype", DType::float32}})[0];
    const int64_t thickness = random.pick<int64_t>({1, 1, 2, 5, 1000});
    const Tensor expected = reference_drawing(images, boxes, colors, thickness);
    for_each_configuration([&](const LaunchContext& context) {
      EXPECT_TRUE(matches(call("draw_bounding_boxes", {images, boxes, colors},
                               {{"thickness", thickness}}, context)[0],
                          expected));
    });
  }
}

TEST(DrawBoundingBoxes, CyclesThroughTheDefaultPalette) {
  // Box k is the pixel k of one row.
  constexpr int kBoxes = 17;
  std::vector<float> corners;
  for (int k = 0; k < kBoxes; ++k) corners.insert(corners.end(), {0, k / 16.0F, 0, k / 16.0F});
  const Tensor image = Random(1).tensor(DType::uint8, {1, 1, kBoxes, 4});
  const Tensor row = call("draw_bounding_boxes", {image, Tensor::of(corners, {1, kBoxes, 4})})[0];
  EXPECT_EQ(values_of(row.select(2, 0)), (std::vector<double>{255, 255, 0, 255}));
  EXPECT_EQ(values_of(row.select(2, 4)), (std::vector<double>{128, 0, 128, 255}));
  EXPECT_EQ(values_of(row.select(2, 11)), (std::vector<double>{0, 0, 255, 255}));
}

TEST(NormalizeBoxes, LandsOnEveryPixelWherePlainDivisionFallsShort) {
  int64_t short_falls = 0;
  std::vector<int64_t> sides{4000, 65537, kMaxNormalizedSide - 1, kMaxNormalizedSide};
  for (int64_t side = 2; side < 500; ++side) sides.push_back(side);
  for (const int64_t side : sides) {
    const auto scale = static_cast<float>(side - 1);
    for (int64_t pixel = -2; pixel < side + 2; ++pixel) {
      short_falls +=
          static_cast<int64_t>(static_cast<float>(pixel) / scale * scale) != pixel ? 1 : 0;
      if (static_cast<int64_t>(pixel_to_unit(pixel, side) * scale) != pixel) {
        FAIL() << "pixel " << pixel << " of " << side;
      }
    }
  }
  EXPECT_GT(short_falls, 0);
}

TEST(RgbToGrayscale, WeighsEveryPixelOfLargeImages) {
  Random random(2);
  for (const DType dtype : {DType::uint8, DType::uint16, DType::float32}) {
    for (const int64_t channels : {3, 4}) {
      const Tensor image = random.tensor(dtype, {211, 199, channels}, 0, 255);
      const std::vector<double> pixels = values_of(image);
      std::vector<double> grey;
      for (size_t i = 0; i < pixels.size(); i += channels) {
        const double* rgb = &pixels[i];
        grey.push_back(dtype == DType::float32
                           ? 0.2989 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]
                           : (19595 * rgb[0] + 38470 * rgb[1] + 7471 * rgb[2] + 32768) / 65536);
      }
      for_each_configuration([&](const LaunchContext& context) {
        EXPECT_TRUE(matches(call("rgb_to_grayscale", {image}, {}, context)[0],
                            tensor_of(dtype, {211, 199, 1}, grey), 255 * 0x1p-22));
      });
    }
  }
}

}  // namespace
}  // namespace ndops::test
