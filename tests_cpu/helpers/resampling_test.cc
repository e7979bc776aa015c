#include <algorithm>
#include <cmath>
#include <functional>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

/// The weight of input k in output i.
using Weight = std::function<double(int64_t i, int64_t k)>;

/// Multiplies one axis by a dense matrix, in float64, and passes each sum through `finish`.
Tensor along_axis(
    const Tensor& x, int axis, int64_t size, const Weight& weight,
    FunctionRef<double(double)> finish = [](double sum) { return sum; }) {
  Shape shape = x.shape();
  const int64_t length = std::exchange(shape[axis], size);
  int64_t inner = 1;
  for (int k = axis + 1; k < shape.size(); ++k) inner *= shape[k];
  const std::vector<double> in = values_of(x);
  std::vector<double> out(element_count(shape));
  for (int64_t i = 0; i < size; ++i) {
    for (int64_t k = 0; k < length; ++k) {
      const double factor = weight(i, k);
      for (int64_t outer = 0; factor != 0 && outer < x.size() / length / inner; ++outer) {
        for (int64_t c = 0; c < inner; ++c) {
          out[(outer * size + i) * inner + c] += factor * in[(outer * length + k) * inner + c];
        }
      }
    }
  }
  std::ranges::transform(out, out.begin(), finish);
  return tensor_of(DType::float64, shape, out);
}

double tent(double x) {
  return std::max(0.0, 1 - std::abs(x));
}

double catmull_rom(double x) {
  x = std::abs(x);
  return x < 1 ? 1.5 * x * x * x - 2.5 * x * x + 1 : x < 2 ? -0.5 * (x - 1) * (x - 2) * (x - 2) : 0;
}

/// Antialiased, with half-pixel centres and without the taps that lie outside.
Weight filter_weights(double (*filter)(double), int64_t length, int64_t size) {
  const double step = static_cast<double>(length) / static_cast<double>(size);
  const auto raw = [=](int64_t i, int64_t k) {
    return filter((static_cast<double>(k) + 0.5 - (static_cast<double>(i) + 0.5) * step) /
                  std::max(step, 1.0));
  };
  std::vector<double> totals(size);
  for (int64_t i = 0; i < size; ++i) {
    for (int64_t k = 0; k < length; ++k) totals[i] += raw(i, k);
  }
  return [=](int64_t i, int64_t k) { return raw(i, k) / totals[i]; };
}

double saturated(double x) {
  return std::clamp(x, 0.0, 255.0);
}

/// Whether each element is within `tolerance` of the float64 one, once that is made to fit uint8.
testing::AssertionResult is_near(const Tensor& got, const Tensor& exact, double tolerance) {
  std::vector<double> wanted = values_of(exact);
  if (got.dtype() == DType::uint8) std::ranges::transform(wanted, wanted.begin(), saturated);
  return matches(tensor_of(DType::float64, got.shape(), values_of(got)),
                 tensor_of(DType::float64, exact.shape(), wanted), tolerance);
}

/// Wide enough, now and then, for several strips.
Shape random_images(Random& random) {
  const int64_t channels = random.pick({1, 2, 3, 5, 8, 17, 70});
  return {random.integer(1, 2), random.integer(1, 24),
          random.integer(1, random.chance(0.3) ? 2500 / channels : 20), channels};
}

TEST(Resize, BlendsAnyAxesAsDenseMatricesDo) {
  Random random(1);
  for (int turn = 0; turn < 60; ++turn) {
    const DType dtype = random.pick({DType::float32, DType::uint8, DType::float64, DType::int16});
    const Tensor x = random.tensor(dtype, random_images(random), 0, 255);
    const bool cubic = random.chance(0.5);
    Tensor exact = x;
    IntList sizes;
    for (int axis = 0; axis < 4; ++axis) {
      const int64_t length = x.dim(axis);
      const bool changes = random.chance(axis == 1 || axis == 2 ? 0.8 : 0.15);
      sizes.push_back(changes ? random.integer(1, length + std::min<int64_t>(length, 30)) : length);
      exact = along_axis(exact, axis, sizes.back(),
                         filter_weights(cubic ? catmull_rom : tent, length, sizes.back()));
    }
    const Attributes attributes{{"sizes", sizes},
                                {"method", cubic ? "cubic" : "linear"},
                                {"cubic_coefficient", -0.5},
                                {"antialias", true},
                                {"exclude_outside", true}};
    const double tolerance = dtype == DType::float64   ? 1e-9
                             : kFloats.contains(dtype) ? 1e-3
                                                       : 0.501;
    for_each_configuration([&](const LaunchContext& context) {
      EXPECT_TRUE(is_near(call("resize", {x}, attributes, context)[0], exact, tolerance))
          << x.spec().shape[3] << " channels in turn " << turn;
    });
  }
}

TEST(Resize, PicksTheNearestOfEveryElementSize) {
  Random random(2);
  for (int turn = 0; turn < 40; ++turn) {
    const DType dtype = random.pick({DType::uint8, DType::int16, DType::float32, DType::int64});
    const Tensor x = random.tensor(dtype, random_images(random), 0, 255);
    // Powers of two, so that no rounding decides a tie.
    const FloatList scales{random.pick({1.0, 2.0, 4.0}), random.pick({0.5, 1.0, 2.0})};
    Tensor exact = x;
    for (const int axis : {1, 2}) {
      const double scale = scales[axis - 1];
      const auto size = static_cast<int64_t>(static_cast<double>(x.dim(axis)) * scale);
      exact = along_axis(exact, axis, size, [&](int64_t i, int64_t k) {
        return k == static_cast<int64_t>(static_cast<double>(i) / scale) ? 1 : 0;
      });
    }
    const Attributes attributes{{"axes", IntList{1, 2}},
                                {"scales", scales},
                                {"transform", "asymmetric"},
                                {"nearest_mode", "floor"}};
    for_each_configuration([&](const LaunchContext& context) {
      EXPECT_TRUE(is_near(call("resize", {x}, attributes, context)[0], exact, 0)) << turn;
    });
  }
}

TEST(Resize, WritesIntoSomeChannelsOfAWiderTensor) {
  Random random(3);
  for (const int64_t channels : {1, 3, 16, 70}) {
    for (const char* method : {"nearest", "linear"}) {
      const Tensor x = random.tensor(DType::float32, {2, 5, 7, channels});
      const Attributes attributes{
          {"axes", IntList{1, 2}}, {"scales", FloatList{2, 2}}, {"method", method}};
      const Tensor before = random.tensor(DType::float32, {2, 10, 14, channels + 5});
      const Tensor expected = before.clone();
      expected.slice(3, 2, channels).copy_from(call("resize", {x}, attributes)[0]);
      for_each_configuration([&](const LaunchContext& context) {
        const Tensor whole = before.clone();
        call("resize", {x}, attributes, context, {whole.slice(3, 2, channels)});
        EXPECT_TRUE(matches(whole, expected, 1e-6)) << channels << " " << method;
      });
    }
  }
}

TEST(Resize, RefusesWhatHasNoMeaning) {
  const auto refused = [](const Shape& shape, const Attributes& attributes, const char* cause) {
    return refuses([&] { call("resize", {Random(1).tensor(DType::float32, shape)}, attributes); },
                   cause);
  };
  EXPECT_TRUE(refused({2}, {}, "exactly one of"));
  EXPECT_TRUE(refused({2, 2}, {{"sizes", 3}}, "each of the 2 axes"));
  EXPECT_TRUE(refused({2}, {{"sizes", IntList{3, 3}}, {"axes", IntList{0, -1}}}, "twice"));
  EXPECT_TRUE(refused({0}, {{"sizes", 3}}, "cannot grow"));
  EXPECT_TRUE(refused({2}, {{"scales", double{NAN}}}, "positive"));
  EXPECT_TRUE(refused({2}, {{"scales", 1e300}}, "too large"));
  EXPECT_TRUE(refused(
      {2}, {{"sizes", 3}, {"transform", "tf_crop_and_resize"}, {"roi", FloatList{0, NAN}}}, "roi"));
}

TEST(Resample, RoundsToBytesAfterEachAxisInFixedPointLikePillow) {
  constexpr double kOne = 1 << 22;
  Random random(4);
  for (int turn = 0; turn < 30; ++turn) {
    Shape shape = random_images(random);
    if (shape[3] == 2) shape[3] = 3;
    const Tensor x = random.tensor(DType::uint8, shape, 0, 255);
    const IntList size{random.integer(1, 40), random.integer(1, shape[2] + 30)};
    Tensor exact = x;
    for (const int axis : {2, 1}) {
      const Weight weight = filter_weights(catmull_rom, shape[axis], size[axis - 1]);
      exact = along_axis(
          exact, axis, size[axis - 1],
          [&](int64_t i, int64_t k) { return std::round(weight(i, k) * kOne) / kOne; },
          [](double sum) { return saturated(std::floor(sum + 0.5)); });
    }
    for_each_configuration([&](const LaunchContext& context) {
      const Tensor got = call("resample", {x}, {{"size", size}, {"method", "cubic"}}, context)[0];
      EXPECT_TRUE(is_near(got, exact, 0)) << "turn " << turn;
    });
  }
}

TEST(GaussianBlur, MirrorsTheBorderHoweverFarItReaches) {
  Random random(5);
  for (int turn = 0; turn < 30; ++turn) {
    const DType dtype = random.pick({DType::float32, DType::uint8});
    const Tensor x = random.tensor(dtype, random_images(random), 0, 255);
    const int64_t reach = random.integer(0, 12);
    const double sigma = random.real(0.5, 6);
    Tensor exact = x;
    for (const int axis : {1, 2}) {
      const int64_t last = x.dim(axis) - 1;
      exact = along_axis(exact, axis, last + 1, [&](int64_t i, int64_t k) {
        double mine = 0;
        double all = 0;
        if (std::abs(i - k) > reach) return mine;
        for (int64_t d = -reach; d <= reach; ++d) {
          int64_t at = last == 0 ? 0 : i + d;
          while (at < 0 || at > last) at = at < 0 ? -at : 2 * last - at;
          const double weight = std::exp(static_cast<double>(-d * d) / (2 * sigma * sigma));
          all += weight;
          if (at == k) mine += weight;
        }
        return mine / all;
      });
    }
    for_each_configuration([&](const LaunchContext& context) {
      const Tensor got =
          call("gaussian_blur", {x}, {{"size", 2 * reach + 1}, {"sigma", sigma}}, context)[0];
      EXPECT_TRUE(is_near(got, exact, dtype == DType::uint8 ? 0.501 : 1e-3)) << "turn " << turn;
    });
  }
}

}  // namespace
}  // namespace ndops::test
