#include "core/winograd.h"

#include "helpers/convolution/winograd_kernels.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

using winograd::F2;
using winograd::F4;
using winograd::Matrix;

constexpr int64_t kStride = 64;

TEST(Winograd, F2HasTheTextbookForm) {
  static_assert(F2::kInputSize == 4 && F2::kOutputSize == 2);
  EXPECT_EQ(F2::kFilter, (Matrix<4, 3>{{{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}}}));
  // The textbook negates both the last input row and the last output column.
  EXPECT_EQ(F2::kInput,
            (Matrix<4, 4>{{{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, -1, 0, 1}}}));
  EXPECT_EQ(F2::kOutput, (Matrix<2, 4>{{{1, 1, 1, 0}, {0, 1, -1, 1}}}));
}

/// Output o must take tap k times input i exactly when i = o + k.
template <class F>
void expect_to_correlate() {
  for (int o = 0; o < F::kOutputSize; ++o) {
    for (int k = 0; k < winograd::kTaps; ++k) {
      for (int i = 0; i < F::kInputSize; ++i) {
        double weight = 0;
        for (int p = 0; p < F::kInputSize; ++p)
          weight += F::kOutput[o][p] * F::kFilter[p][k] * F::kInput[p][i];
        EXPECT_NEAR(weight, i == o + k ? 1 : 0, 1e-14);
      }
    }
  }
}

TEST(Winograd, TheMatricesComputeACorrelation) {
  expect_to_correlate<F2>();
  expect_to_correlate<F4>();
  expect_to_correlate<winograd::Transform<0, 1, -1, 2>>();
}

/// A unit square a channel goes in, so channel j of result i is entry (i, j) of the 2-D transform.
/// apply(in, out, channels) gets both as [point][channel].
template <size_t Out, size_t In, class Apply>
void expect_kronecker_square(const std::array<std::array<double, In>, Out>& matrix,
                             const Apply& apply) {
  std::vector<double> units(In * In * kStride);
  std::vector<double> results(Out * Out * kStride);
  for (size_t j = 0; j < In * In; ++j) units[j * kStride + j] = 1;
  apply(units.data(), results.data(), In * In);
  for (size_t i = 0; i < Out * Out; ++i) {
    for (size_t j = 0; j < In * In; ++j) {
      EXPECT_NEAR(results[i * kStride + j], matrix[i / Out][j / In] * matrix[i % Out][j % In],
                  1e-15);
    }
  }
}

template <class F>
void expect_kronecker_squares() {
  const auto kernels = cpu::WinogradKernels<double>::best(F::kOutputSize);
  const int64_t lanes = cpu::WinogradProducts<double>::best().layout.lanes;
  expect_kronecker_square(F::kFilter, [&](const double* in, double* out, int64_t channels) {
    std::array<int64_t, 9> offsets;
    for (int tap = 0; tap < 9; ++tap) offsets[tap] = tap * kStride;
    kernels.transform_filter(in, offsets.data(), channels, {out, kStride, lanes, 0});
  });
  expect_kronecker_square(F::kInput, [&](const double* in, double* out, int64_t channels) {
    std::vector<const double*> pixels(channels);
    for (int64_t i = 0; i < channels; ++i) pixels[i] = in + i * kStride;
    kernels.transform_input({pixels.data(), 0}, channels, {out, kStride, lanes, 0});
  });
  expect_kronecker_square(F::kOutput, [&](const double* in, double* out, int64_t channels) {
    std::vector<double> by_vector(channels * kStride);  // [vector][point][lane].
    for (int64_t i = 0; i < channels * kStride; ++i) {
      by_vector[(i % kStride / lanes * channels + i / kStride) * lanes + i % lanes] = in[i];
    }
    kernels.transform_output({by_vector.data(), lanes, channels * lanes, 0}, channels,
                             {0, F::kOutputSize, F::kOutputSize, F::kOutputSize}, {{out, kStride}});
  });
}

TEST(Winograd, EachKernelIsTheKroneckerSquareOfItsMatrix) {
  for_each_configuration([](const LaunchContext& /*context*/) {
    expect_kronecker_squares<F2>();
    expect_kronecker_squares<F4>();
  });
}

}  // namespace
}  // namespace ndops::test
