#include <algorithm>
#include <cmath>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

/// Flood fill from each unlabelled pixel in raster order.
std::vector<double> reference_labels(const std::vector<double>& pixels, const Shape& shape,
                                     int connectivity, bool per_image) {
  const int64_t height = shape[1];
  const int64_t width = shape[2];
  std::vector<double> labels(pixels.size());
  int64_t count = 0;
  for (int64_t seed = 0; seed < std::ssize(pixels); ++seed) {
    if (per_image && seed % (height * width) == 0) count = 0;
    if (pixels[seed] == 0 || labels[seed] != 0) continue;
    labels[seed] = static_cast<double>(++count);
    for (std::vector<int64_t> open{seed}; !open.empty();) {
      const int64_t at = open.back();
      open.pop_back();
      for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
          const int64_t y = at / width % height + dy;
          const int64_t x = at % width + dx;
          const int64_t next = at + dy * width + dx;
          if (y < 0 || y >= height || x < 0 || x >= width) continue;
          if (connectivity == 4 && dy != 0 && dx != 0) continue;
          if (labels[next] != 0 || pixels[next] != pixels[at]) continue;
          labels[next] = labels[seed];
          open.push_back(next);
        }
      }
    }
  }
  return labels;
}

void expect_reference_labels(DType dtype, const Shape& shape, const std::vector<double>& pixels,
                             bool per_image = false, DType label_dtype = DType::int32) {
  const Tensor images = tensor_of(dtype, shape, pixels);
  for (const int connectivity : {4, 8}) {
    SCOPED_TRACE(fmt::format("{}, connectivity {}", images.spec(), connectivity));
    const Tensor expected =
        tensor_of(label_dtype, shape, reference_labels(pixels, shape, connectivity, per_image));
    const Attributes attributes{
        {"connectivity", connectivity}, {"per_image", per_image}, {"dtype", label_dtype}};
    for_each_configuration([&](const LaunchContext& context) {
      EXPECT_TRUE(
          matches(call("connected_components", {images}, attributes, context)[0], expected));
    });
  }
}

/// Pixels from `values`, each often the same as its left or upper neighbour.
std::vector<double> blobs(Random& random, const Shape& shape, const std::vector<double>& values) {
  const double stickiness = random.pick({0.0, 0.5, 0.95});
  std::vector<double> pixels(element_count(shape));
  for (int64_t i = 0; i < std::ssize(pixels); ++i) {
    const int64_t neighbour = i - (random.chance(0.5) ? 1 : shape[2]);
    pixels[i] = neighbour >= 0 && random.chance(stickiness)
                    ? pixels[neighbour]
                    : values[random.integer(0, std::ssize(values) - 1)];
  }
  return pixels;
}

template <class Pattern>
std::vector<double> drawn(const Shape& shape, const Pattern& pattern) {
  std::vector<double> pixels(element_count(shape));
  for (int64_t i = 0; i < std::ssize(pixels); ++i) {
    pixels[i] = static_cast<double>(pattern(i / shape[2] % shape[1], i % shape[2]));
  }
  return pixels;
}

TEST(ConnectedComponents, MatchesFloodFillForEveryDtype) {
  Random random(1);
  for (const DType dtype : dtypes_in(kAllDTypes)) {
    std::vector<double> values{0, 1};
    if (dtype != DType::boolean) values.insert(values.end(), {1, 2});
    if (kFloats.contains(dtype)) values.insert(values.end(), {NAN, -0.0, -1, INFINITY});
    if (dtype == DType::int64) values.push_back(0x1p40);
    for (const int64_t width : {1, 2, 7, 63, 64, 65, 128, 197}) {
      const Shape shape{random.integer(1, 3), random.integer(1, 20), width};
      expect_reference_labels(dtype, shape, blobs(random, shape, values), random.chance(0.5),
                              random.pick({DType::int32, DType::int64}));
    }
  }
}

TEST(ConnectedComponents, JoinsComponentsAcrossSeams) {
  Random random(2);
  for (int turn = 0; turn < 6; ++turn) {
    const Shape shape{1 + turn % 2, random.integer(300, 500), random.integer(400, 600)};
    const std::vector<double> values =
        turn < 3 ? std::vector<double>{0, 1} : std::vector<double>{0, 1, 1, 1, 2};
    expect_reference_labels(DType::uint8, shape, blobs(random, shape, values), turn % 4 == 1,
                            turn == 5 ? DType::int64 : DType::int32);
  }
}

TEST(ConnectedComponents, HandlesExtremePatterns) {
  const Shape shape{1, 403, 331};
  const auto check = [&](const auto& pattern) {
    expect_reference_labels(DType::uint8, shape, drawn(shape, pattern));
  };
  check([](int64_t y, int64_t x) { return (x + y) % 2; });
  // A run a pixel fills all the room that the labels lend to the union-find.
  check([](int64_t y, int64_t x) { return 1 + x % 2 + 2 * (y % 2); });
  // Teeth that join only in the last row, through every strip.
  check([&](int64_t y, int64_t x) { return x % 2 == 0 || y == shape[1] - 1; });
  // One path that winds up and down.
  check([&](int64_t y, int64_t x) { return x % 2 == 0 || y == (x % 4 == 1 ? shape[1] - 1 : 0); });
}

TEST(ConnectedComponents, HandlesThinImagesAndLongBatches) {
  Random random(3);
  for (const Shape& shape : {Shape{1, 70001, 1}, Shape{1, 2, 70001}, Shape{9001, 3, 4}}) {
    expect_reference_labels(DType::boolean, shape, blobs(random, shape, {0, 1, 1}));
  }
}

TEST(ConnectedComponents, TakesAnyNonZeroByteOfABoolAsTrue) {
  std::vector<uint8_t> bytes{1, 255, 0, 2};
  const Tensor mask = Tensor::wrap(bytes.data(), DType::boolean, {1, 4});
  EXPECT_EQ(values_of(call("connected_components", {mask})[0]), (std::vector<double>{1, 1, 0, 2}));
}

TEST(ComponentStats, MatchesAPlainLoop) {
  Random random(4);
  for (const Shape& shape : {Shape{1, 1, 1}, Shape{3, 17, 65}, Shape{2, 301, 259}}) {
    const Tensor mask = tensor_of(DType::uint8, shape, blobs(random, shape, {0, 1, 1, 1}));
    const Tensor labels = call("connected_components", {mask}, {{"connectivity", 8}})[0];
    const std::vector<double> pixels = values_of(labels);
    const auto count = static_cast<int64_t>(*std::max_element(pixels.begin(), pixels.end()));
    std::vector<double> boxes(4 * count);
    std::vector<double> areas(count);
    std::vector<double> centroids(2 * count);
    std::vector<double> images(count);
    Shape at{0, 0, 0};
    for (const double label : pixels) {
      if (const auto k = static_cast<int64_t>(label) - 1; k >= 0) {
        for (int axis = 0; axis < 2; ++axis) {
          const auto place = static_cast<double>(at[1 + axis]);
          boxes[4 * k + axis] = areas[k] == 0 ? place : std::min(boxes[4 * k + axis], place);
          boxes[4 * k + 2 + axis] = std::max(boxes[4 * k + 2 + axis], place);
          centroids[2 * k + axis] += place;
        }
        ++areas[k];
        images[k] = static_cast<double>(at[0]);
      }
      next_index(at, shape);
    }
    for (int64_t i = 0; i < 2 * count; ++i) centroids[i] /= areas[i / 2];

    for_each_configuration([&](const LaunchContext& context) {
      for (const DType dtype : {DType::int32, DType::int64, DType::uint16}) {
        const auto stats = call("component_stats", {tensor_of(dtype, shape, pixels)}, {}, context);
        EXPECT_TRUE(matches(stats[0], tensor_of(DType::int32, {count, 4}, boxes)));
        EXPECT_TRUE(matches(stats[1], tensor_of(DType::int64, {count}, areas)));
        EXPECT_TRUE(matches(stats[2], tensor_of(DType::float64, {count, 2}, centroids)));
        EXPECT_TRUE(matches(stats[3], tensor_of(DType::int32, {count}, images)));
      }
    });
  }
}

TEST(ComponentStats, GivesNoRowsWithoutLabels) {
  for (const Tensor& labels :
       {Tensor::of<int32_t>({0, 0}, {1, 2}), Tensor::empty(DType::int32, {3, 0})}) {
    EXPECT_EQ(call("component_stats", {labels})[0].shape(), (Shape{0, 4}));
  }
}

TEST(ComponentStats, RefusesBadLabels) {
  const auto stats_of = [](const std::vector<int64_t>& labels) {
    return [=] { call("component_stats", {Tensor::of(labels, {2, 1, 1})}); };
  };
  EXPECT_TRUE(refuses(stats_of({1, -3}), "negative, got -3"));
  EXPECT_TRUE(refuses(stats_of({2, 2}), "label 2 occurs in images 0 and 1"));
  EXPECT_TRUE(refuses(stats_of({1, int64_t{1} << 50}), "budget", ErrorCode::out_of_memory));
}

}  // namespace
}  // namespace ndops::test
