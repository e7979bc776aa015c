#include "core/winograd.h"

#include "helpers/convolution/winograd_kernels.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

using winograd::F2;
using winograd::F4;
using winograd::Matrix;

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
template <size_t Out, size_t In, class Apply>
void expect_kronecker_square(const std::array<std::array<double, In>, Out>& matrix,
                             const Apply& apply) {
  constexpr size_t kStride = 64;
  std::vector<double> units(In * In * kStride);
  std::vector<double> results(Out * Out * kStride);
  for (size_t j = 0; j < In * In; ++j) units[j * kStride + j] = 1;
  apply(cpu::TransformedTile<double>{units.data(), kStride, In * In},
        cpu::TransformedTile<double>{results.data(), kStride, In * In});
  for (size_t i = 0; i < Out * Out; ++i) {
    for (size_t j = 0; j < In * In; ++j) {
      EXPECT_NEAR(results[i * kStride + j], matrix[i / Out][j / In] * matrix[i % Out][j % In],
                  1e-15);
    }
  }
}

template <class F>
void expect_kronecker_squares() {
  using Tile = cpu::TransformedTile<double>;
  const auto kernels = cpu::WinogradKernels<double>::best(F::kOutputSize);
  const auto square = [](int size) { return cpu::TileExtent{0, size, 0, size, 0, size}; };
  expect_kronecker_square(F::kFilter, [&](const Tile& in, const Tile& out) {
    std::array<int64_t, 9> offsets;
    for (int tap = 0; tap < 9; ++tap) offsets[tap] = tap * in.point_stride;
    kernels.transform_filter(in.data, offsets.data(), out);
  });
  expect_kronecker_square(F::kInput, [&](const Tile& in, const Tile& out) {
    kernels.transform_input({in.data, in.point_stride}, square(F::kInputSize), out);
  });
  expect_kronecker_square(F::kOutput, [&](const Tile& in, const Tile& out) {
    kernels.transform_output(in, square(F::kOutputSize), {{out.data, out.point_stride}});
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
