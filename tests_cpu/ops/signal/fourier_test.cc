#include <complex>
#include <numbers>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

/// By the definition, along axis 1 of [outer, samples, inner, 1 or 2].
Tensor plain_transform(const Tensor& x, int64_t length, bool inverse) {
  const std::vector<double> values = values_of(x);
  const int64_t parts = x.dim(3);
  std::vector<std::complex<double>> roots(length);
  for (int64_t k = 0; k < length; ++k) {
    roots[k] = std::polar(inverse ? 1.0 / length : 1.0,
                          (inverse ? 2 : -2) * std::numbers::pi * k / length);
  }
  std::vector<double> result;
  const Shape shape{x.dim(0), length, x.dim(2)};
  Shape at{0, 0, 0};
  do {
    std::complex<double> sum;
    for (int64_t n = 0; n < std::min(length, x.dim(1)); ++n) {
      const double* const sample = &values[((at[0] * x.dim(1) + n) * x.dim(2) + at[2]) * parts];
      sum += std::complex(sample[0], parts == 2 ? sample[1] : 0) * roots[n * at[1] % length];
    }
    result.insert(result.end(), {sum.real(), sum.imag()});
  } while (next_index(at, shape));
  return tensor_of(x.dtype(), {shape[0], length, shape[2], 2}, result);
}

TEST(Fourier, AgreesWithTheDefinition) {
  Random random(1);
  for (const int64_t length : {1, 2, 3, 4, 5, 7, 8, 11, 12, 26, 49, 64, 97, 210, 400, 4608}) {
    for (const bool inverse : {false, true}) {
      const bool is_long = length > 1000;
      const int64_t samples = is_long ? 30 : length + random.integer(-1, 1);
      const Tensor x = random.tensor(
          DType::float64, {is_long ? 1 : random.integer(1, 4), samples, 3, random.integer(1, 2)});
      const Tensor expected = plain_transform(x, length, inverse);
      for_each_configuration([&](const LaunchContext& context) {
        const Attributes attributes{{"length", length}, {"axis", 1}, {"inverse", inverse}};
        EXPECT_TRUE(matches(call("fft", {x}, attributes, context)[0], expected, 1e-12)) << length;
      });
    }
  }
}

TEST(Fourier, AOneSidedInverseUndoesTheTransform) {
  for (const int64_t length : {1, 6, 9, 22, 100003}) {
    const Tensor x = Random(length).tensor(DType::float32, {2, length, 1});
    const Tensor half = call("fft", {x}, {{"one_sided", true}})[0];
    EXPECT_EQ(half.shape(), (Shape{2, length / 2 + 1, 2}));
    const Attributes back{{"one_sided", true}, {"inverse", true}, {"length", length}};
    EXPECT_TRUE(matches(call("fft", {half}, back)[0], x, 1e-6)) << length;
  }
}

TEST(Fourier, EachFrameOfAnStftIsATransform) {
  Random random(2);
  const Tensor x = random.tensor(DType::float64, {2, 50, 1, 2});
  const Tensor window = random.tensor(DType::float64, {13});
  const Tensor frames =
      call("stft", {x.select(2, 0), window}, {{"frame_step", 5}, {"one_sided", false}})[0];
  ASSERT_EQ(frames.shape(), (Shape{2, 8, 13, 2}));
  for (int64_t frame = 0; frame < 8; ++frame) {
    const Tensor cut = call("multiply", {x.slice(1, 5 * frame, 13), window.reshape({13, 1, 1})})[0];
    EXPECT_TRUE(
        matches(frames.select(1, frame), plain_transform(cut, 13, false).select(2, 0), 1e-13));
  }
}

}  // namespace
}  // namespace ndops::test
