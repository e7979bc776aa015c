// Colour conversions, thresholds and morphology against plain loops.

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

void expect_everywhere(std::string_view op, std::initializer_list<Tensor> inputs,
                       const Attributes& attributes, const Tensor& expected, double tolerance = 0) {
  for_each_configuration([&](const LaunchContext& context) {
    EXPECT_TRUE(matches(call(op, inputs, attributes, context)[0], expected, tolerance));
  });
}

using Triple = std::array<double, 3>;

/// In the ranges of float32.
Triple plain_color(std::string_view space, Triple rgb) {
  const auto [r, g, b] = rgb;
  if (space == "bgr") return {b, g, r};
  if (space == "ycbcr") {
    const double y = 0.299 * r + 0.587 * g + 0.114 * b;
    return {y, 0.5 + 0.564 * (b - y), 0.5 + 0.713 * (r - y)};
  }
  if (space == "hsv") {
    const double most = std::max({r, g, b});
    const double range = most - std::min({r, g, b});
    if (range == 0) return {0, 0, most};
    const double sixths = most == r   ? (g - b) / range
                          : most == g ? 2 + (b - r) / range
                                      : 4 + (r - g) / range;
    return {60 * (sixths < 0 ? sixths + 6 : sixths), range / most, most};
  }
  for (double& x : rgb) x = x > 0.04045 ? std::pow((x + 0.055) / 1.055, 2.4) : x / 12.92;
  const auto part = [&](Triple weights) {
    const double x = (weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2]) /
                     (weights[0] + weights[1] + weights[2]);
    return x > 0.008856 ? std::cbrt(x) : 7.787 * x + 16.0 / 116;
  };
  const double y = part({0.212671, 0.715160, 0.072169});
  return {116 * y - 16, 500 * (part({0.412453, 0.357580, 0.180423}) - y),
          200 * (y - part({0.019334, 0.119193, 0.950227}))};
}

TEST(ConvertColor, MatchesTheFormulasBothWays) {
  struct Space {
    const char* name;
    Triple to_bytes;
    Triple neutral;
    double tolerance;
  };
  const Tensor bytes = Random(1).tensor(DType::uint8, {131, 263, 3}, 0, 255);
  std::vector<double> unit = values_of(bytes);
  for (double& x : unit) x /= 255;
  const Tensor floats = tensor_of(DType::float32, bytes.shape(), unit);
  for (const Space& space :
       {Space{"bgr", {255, 255, 255}, {}, 0}, Space{"ycbcr", {255, 255, 255}, {0, 0.5, 0.5}, 1e-6},
        Space{"hsv", {0.5, 255, 255}, {}, 1e-3}, Space{"lab", {2.55, 1, 1}, {0, 128, 128}, 1e-3}}) {
    SCOPED_TRACE(space.name);
    std::vector<double> converted;
    for (size_t i = 0; i < unit.size(); i += 3) {
      for (const double x : plain_color(space.name, {unit[i], unit[i + 1], unit[i + 2]})) {
        converted.push_back(x);
      }
    }
    const Attributes there{{"target", space.name}};
    const Attributes back{{"source", space.name}, {"target", "rgb"}};
    const Tensor expected = tensor_of(DType::float32, bytes.shape(), converted);
    expect_everywhere("convert_color", {floats}, there, expected, space.tolerance);
    // YCbCr's factors have three digits.
    expect_everywhere("convert_color", {expected}, back, floats, 1e-3);

    const Tensor coded = call("convert_color", {bytes}, there)[0];
    expect_everywhere("convert_color", {bytes}, there, coded);
    std::vector<double> uncoded = values_of(coded);
    double worst = 0;
    for (size_t i = 0; i < uncoded.size(); ++i) {
      const double scale = space.to_bytes[i % 3];
      uncoded[i] = (uncoded[i] - space.neutral[i % 3]) / scale;
      const double error = std::abs(uncoded[i] - converted[i]) * scale;
      worst = std::max(worst, scale == 0.5 ? std::min(error, 180 - error) : error);  // Hue wraps.
    }
    EXPECT_LT(worst, 1);
    std::vector<double> decoded = values_of(
        call("convert_color", {tensor_of(DType::float32, bytes.shape(), uncoded)}, back)[0]);
    for (double& x : decoded) x = std::clamp(std::round(255 * x), 0.0, 255.0);
    expect_everywhere("convert_color", {coded}, back,
                      tensor_of(DType::uint8, bytes.shape(), decoded), 1);
  }
}

TEST(AlphaComposite, MatchesTheFormula) {
  Random random(2);
  const Tensor colors = random.tensor(DType::uint8, {129, 259, 3}, 0, 255);
  const Tensor mask = random.tensor(DType::uint8, {129, 259}, 0, 255);
  const Tensor front = Tensor::empty(DType::uint8, {129, 259, 4});
  front.slice(2, 0, 3).copy_from(colors);
  front.select(2, 3).copy_from(mask);
  expect_everywhere("join_alpha", {colors, mask}, {}, front);

  const std::vector<double> above = values_of(front);
  for (const int64_t channels : {3, 4}) {
    const Tensor back = random.tensor(DType::uint8, {129, 259, channels}, 1, 255);
    std::vector<double> values = values_of(back);
    for (int64_t pixel = 0; pixel < mask.size(); ++pixel) {
      double* const below = &values[pixel * channels];
      const double alpha = above[4 * pixel + 3] / 255;
      const double rest = (1 - alpha) * (channels == 4 ? below[3] / 255 : 1);
      for (int c = 0; c < 3; ++c) {
        below[c] = std::round((above[4 * pixel + c] * alpha + below[c] * rest) / (alpha + rest));
      }
      if (channels == 4) below[3] = std::round(255 * (alpha + rest));
    }
    // Only a translucent background gives ties.
    expect_everywhere("alpha_composite", {back, front}, {},
                      tensor_of(DType::uint8, back.shape(), values), channels - 3);
  }
}

TEST(Threshold, MatchesAPlainLoop) {
  Random random(3);
  for (const DType dtype : {DType::uint8, DType::uint16, DType::float32, DType::float64}) {
    const Tensor image = random.tensor(dtype, {40001}, 0, 255);
    const std::array modes{"binary", "inverted", "truncate", "to_zero", "to_zero_inverted"};
    for (size_t mode = 0; mode < modes.size(); ++mode) {
      std::vector<double> values = values_of(image);
      for (double& x : values) {
        x = (x > 130 ? std::array<double, 5>{9, 0, 130, x, 0}
                     : std::array<double, 5>{0, 9, x, 0, x})[mode];
      }
      expect_everywhere("threshold", {image},
                        {{"level", 130}, {"mode", modes[mode]}, {"max_value", 9}},
                        tensor_of(dtype, image.shape(), values));
    }
  }
}

/// The level that leaves the least spread within the two classes.
int plain_otsu(const std::vector<double>& values) {
  int best = 0;
  double least = HUGE_VAL;
  for (int level = 0; level < 255; ++level) {
    double counts[2] = {};
    double sums[2] = {};
    for (const double x : values) {
      ++counts[x > level];
      sums[x > level] += x;
    }
    if (counts[0] == 0 || counts[1] == 0) continue;
    const double spread = -sums[0] * sums[0] / counts[0] - sums[1] * sums[1] / counts[1];
    if (spread < least) best = level;
    least = std::min(least, spread);
  }
  return best;
}

TEST(ThresholdOtsu, FindsEachPicturesLevel) {
  Random random(4);
  const Tensor images = Tensor::empty(DType::uint8, {3, 101, 123, 1});
  std::vector<double> levels;
  std::vector<double> marks;
  for (int n = 0; n < 3; ++n) {
    const Tensor image = random.tensor(DType::uint8, {101, 123, 1}, 30 * n, 100 + 70 * n);
    images.select(0, n).copy_from(image);
    levels.push_back(plain_otsu(values_of(image)));
    for (const double x : values_of(image)) marks.push_back(x > levels.back() ? 255 : 0);
  }
  for_each_configuration([&](const LaunchContext& context) {
    const auto results = call("threshold_otsu", {images}, {}, context);
    EXPECT_TRUE(matches(results[0], tensor_of(DType::uint8, images.shape(), marks)));
    EXPECT_TRUE(matches(results[1], tensor_of(DType::int32, {3}, levels)));
  });
}

/// Visits each sample of [batch, height, width, channels] with a reader of its picture's channel.
template <class Make>
Tensor map_samples(const Tensor& images, const Make& make) {
  const std::vector<double> given = values_of(images);
  const Shape& shape = images.shape();
  std::vector<double> values;
  Shape at = Shape::filled(4, 0);
  do {
    const auto read = [&](int64_t y, int64_t x) {
      return given[((at[0] * shape[1] + y) * shape[2] + x) * shape[3] + at[3]];
    };
    values.push_back(make(at[1], at[2], read));
  } while (next_index(at, shape));
  return tensor_of(images.dtype(), shape, values);
}

TEST(ThresholdAdaptive, MatchesAPlainLoop) {
  Random random(5);
  for (int turn = 0; turn < 16; ++turn) {
    const int64_t height = turn == 0 ? 300 : random.integer(1, 20);
    const int64_t width = turn == 0 ? 200 : random.integer(1, 90);
    const int64_t reach = turn == 0 ? 1 : random.pick({1, 2, 5, 13});
    const int64_t offset = random.integer(-3, 3);
    const Tensor images =
        random.tensor(DType::uint8, {2, height, width, random.pick({1, 1, 3})}, 235, 255);
    const Tensor expected = map_samples(images, [&](int64_t y, int64_t x, const auto& read) {
      double sum = 0;
      for (int64_t j = y - reach; j <= y + reach; ++j) {
        for (int64_t i = x - reach; i <= x + reach; ++i) {
          sum += read(std::clamp<int64_t>(j, 0, height - 1), std::clamp<int64_t>(i, 0, width - 1));
        }
      }
      return read(y, x) > std::round(sum / std::pow(2 * reach + 1, 2)) - offset ? 255 : 0;
    });
    expect_everywhere("threshold_adaptive", {images}, {{"size", 2 * reach + 1}, {"offset", offset}},
                      expected);
  }
}

TEST(Morphology, MatchesAPlainLoop) {
  Random random(6);
  for (int turn = 0; turn < 48; ++turn) {
    SCOPED_TRACE(turn);
    const int64_t height = turn == 0 ? 400 : random.integer(1, 12);
    const int64_t width = turn == 0 ? 200 : random.integer(1, 80);
    const DType dtype = random.pick({DType::uint8, DType::uint8, DType::int16, DType::float32});
    const Tensor images =
        random.tensor(dtype, {2, height, width, turn == 0 ? 1 : random.integer(1, 3)}, 0, 255);
    const int64_t rows = turn == 0 ? 3 : random.integer(1, 7);
    const int64_t columns = turn == 0 ? 3 : random.integer(1, 13);
    const double density = turn % 4 == 3 ? 1 : random.pick({0.2, 0.8});
    std::vector<double> points(rows * columns);
    for (double& point : points) point = random.chance(density) ? 1 : 0;
    points[rows / 2 * columns + columns / 2] = 1;
    const bool grows = random.chance(0.5);
    const int64_t iterations = random.integer(1, 2);

    Tensor expected = images;
    for (int64_t pass = 0; pass < iterations; ++pass) {
      expected = map_samples(expected, [&](int64_t y, int64_t x, const auto& read) {
        double extreme = read(y, x);
        for (int64_t point = 0; point < rows * columns; ++point) {
          const int64_t j = y + point / columns - rows / 2;
          const int64_t i = x + point % columns - columns / 2;
          if (points[point] == 0 || j < 0 || j >= height || i < 0 || i >= width) continue;
          extreme = grows ? std::max(extreme, read(j, i)) : std::min(extreme, read(j, i));
        }
        return extreme;
      });
    }
    expect_everywhere(grows ? "dilate" : "erode",
                      {images, tensor_of(DType::uint8, {rows, columns}, points)},
                      {{"iterations", iterations}}, expected);
  }
}

TEST(Morphology, RefusesAnElementWithoutPoints) {
  const Tensor zeros = tensor_of(DType::uint8, {1, 2}, {0, 0});
  EXPECT_TRUE(refuses([&] { call("erode", {zeros, zeros}); }, "must have a point"));
}

}  // namespace
}  // namespace ndops::test
