#include <algorithm>
#include <cmath>
#include <string>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

/// -1 for the constant border.
int64_t folded(int64_t index, int64_t size, std::string_view border) {
  while (index < 0 || index >= size) {
    if (border == "constant") return -1;
    if (border == "edge" || size == 1) return std::clamp<int64_t>(index, 0, size - 1);
    const int64_t skip = border == "reflect" ? 1 : 0;
    if (border == "wrap") {
      index += index < 0 ? size : -size;
    } else {
      index = index < 0 ? skip - 1 - index : 2 * size - 1 - skip - index;
    }
  }
  return index;
}

double filter_weight(std::string_view method, double offset) {
  const double d = std::abs(offset);
  if (method == "nearest") return d < 0.5 ? 1 : 0;
  if (method == "linear") return std::max(1 - d, 0.0);
  if (d < 1) return 1.25 * d * d * d - 2.25 * d * d + 1;
  return d < 2 ? -0.75 * (d * d * d - 5 * d * d + 8 * d - 4) : 0;
}

constexpr double kFill = 77;

/// `m` goes from the result to the image.
Tensor plain_warp(const Tensor& image, const std::vector<double>& m, const Shape& shape,
                  std::string_view method, std::string_view border) {
  const std::vector<double> samples = values_of(image);
  std::vector<double> values;
  Shape at = Shape::filled(3, 0);
  do {
    const auto row = [&](int r) { return m[3 * r] * at[1] + m[3 * r + 1] * at[0] + m[3 * r + 2]; };
    const double x = row(0) / row(2);
    const double y = row(1) / row(2);
    double sum = 0;
    for (int64_t j = std::llrint(y) - 2; j <= std::llrint(y) + 2; ++j) {
      for (int64_t i = std::llrint(x) - 2; i <= std::llrint(x) + 2; ++i) {
        const double weight = filter_weight(method, y - j) * filter_weight(method, x - i);
        if (weight == 0) continue;
        const int64_t r = folded(j, image.dim(0), border);
        const int64_t c = folded(i, image.dim(1), border);
        sum +=
            weight * (r < 0 || c < 0 ? kFill : samples[(r * image.dim(1) + c) * shape[2] + at[2]]);
      }
    }
    values.push_back(image.dtype() == DType::uint8 ? std::clamp(std::round(sum), 0.0, 255.0) : sum);
  } while (next_index(at, shape));
  return tensor_of(image.dtype(), shape, values);
}

TEST(Warp, MatchesAPlainLoop) {
  Random random(1);
  for (int turn = 0; turn < 120; ++turn) {
    const DType dtype = turn % 2 == 0 ? DType::uint8 : DType::float32;
    const int64_t channels = 1 + turn / 2 % 5;
    const std::string method = std::array{"nearest", "linear", "cubic"}[turn / 10 % 3];
    const std::string border = random.pick({"constant", "reflect", "symmetric", "edge", "wrap"});
    const bool is_tiny = random.chance(0.2);
    const Tensor image = random.tensor(
        dtype, {is_tiny ? random.integer(1, 3) : 30, is_tiny ? random.integer(1, 4) : 61, channels},
        0, 255);
    const Shape shape{random.pick({3, 9, 35}), random.pick({5, 37, 131}), channels};
    // Sixteenths plus a thirty-second are exact, and never halfway between two pixels.
    const auto near = [&](double value, int spread) {
      return value + static_cast<double>(random.integer(-spread, spread)) / 16;
    };
    std::vector<double> m{near(0.75, 6),
                          near(0, 4),
                          near(1.0 / 32, 99),
                          near(0, 3),
                          near(0.75, 6),
                          near(5 + 1.0 / 32, 99),
                          0,
                          0,
                          1};
    if (method != "nearest" && random.chance(0.5)) m[6] = m[7] = 1.0 / 256;

    const Tensor expected = plain_warp(image, m, shape, method, border);
    const Attributes attributes{{"size", IntList{shape[0], shape[1]}},
                                {"method", method},
                                {"border", border},
                                {"fill", kFill},
                                {"inverse", true}};
    // Coordinates below 256 are within 2^-16, and samples change by up to 2^9 a pixel.
    const double tolerance = method == "nearest" ? 0 : dtype == DType::uint8 ? 1 : 0.01;
    Tensor first;
    for_each_configuration([&](const LaunchContext& context) {
      const Tensor got =
          call("warp_perspective", {image, Tensor::of(m, {3, 3})}, attributes, context)[0];
      if (!first.defined()) first = got;
      EXPECT_TRUE(matches(got, first)) << "turn " << turn;
    });
    EXPECT_TRUE(matches(first, expected, tolerance)) << "turn " << turn;
  }
}

TEST(Warp, StaysInsideThePictureForWildMatrices) {
  Random random(2);
  const Tensor image = random.tensor(DType::uint8, {7, 9, 3}, 5, 5);
  for (const double wild : {1e7, -1e7, 1e30, -1e300, HUGE_VAL, std::nan("")}) {
    for (const char* border : {"constant", "reflect", "edge", "wrap"}) {
      const Attributes attributes{{"size", IntList{3, 40}},
                                  {"method", "cubic"},
                                  {"border", border},
                                  {"fill", 5},
                                  {"inverse", true}};
      const Tensor matrix = Tensor::of<double>({wild, 0, 1, 1, wild, wild}, {2, 3});
      for_each_configuration([&](const LaunchContext& context) {
        EXPECT_TRUE(matches(call("warp_affine", {image, matrix}, attributes, context)[0],
                            random.tensor(DType::uint8, {3, 40, 3}, 5, 5)));
      });
    }
  }
}

TEST(PerspectiveTransform, TakesEachPointToItsTarget) {
  Random random(3);
  const Tensor source = random.tensor(DType::float64, {50, 4, 2}, 0, 4000);
  const Tensor target = random.tensor(DType::float64, {50, 4, 2}, -500, 500);
  const std::vector<double> matrices =
      values_of(call("perspective_transform", {source, target})[0]);
  for (int point = 0; point < 200; ++point) {
    const double* const m = &matrices[9 * (point / 4)];
    const double* const from = source.data<double>() + 2 * point;
    const auto row = [&](int r) {
      return m[3 * r] * from[0] + m[3 * r + 1] * from[1] + m[3 * r + 2];
    };
    EXPECT_NEAR(row(0) / row(2), target.data<double>()[2 * point], 1e-6);
    EXPECT_NEAR(row(1) / row(2), target.data<double>()[2 * point + 1], 1e-6);
  }
}

}  // namespace
}  // namespace ndops::test
