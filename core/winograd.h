#pragma once

#include <array>

// Winograd's minimal filtering F(m, 3), after Lavin and Gray, "Fast Algorithms for Convolutional
// Neural Networks". For a filter g of 3 taps and a stretch d of m + 2 inputs, the m outputs are
//
//     kOutput * ((kFilter * g) . (kInput * d))
//
// which takes m + 2 multiplications instead of 3m. In two dimensions each matrix is applied along
// both axes.

namespace ndops::winograd {

template <int Rows, int Columns>
using Matrix = std::array<std::array<double, Columns>, Rows>;

inline constexpr int kTaps = 3;

/// The transforms that evaluate at Points and at infinity, and interpolate back (Toom-Cook).
template <int... Points>
struct Transform {
  static constexpr int kInputSize = sizeof...(Points) + 1;
  static constexpr int kOutputSize = kInputSize - kTaps + 1;

 private:
  static constexpr std::array<double, kInputSize - 1> kPoints{Points...};
  static constexpr int kInfinity = kInputSize - 1;

  /// Row i holds the powers of point i; at infinity only the highest counts.
  template <int Count>
  static constexpr Matrix<kInputSize, Count> powers() {
    Matrix<kInputSize, Count> rows{};
    for (int i = 0; i < kInfinity; ++i) {
      for (int k = 0; k < Count; ++k) rows[i][k] = k == 0 ? 1 : rows[i][k - 1] * kPoints[i];
    }
    rows[kInfinity][Count - 1] = 1;
    return rows;
  }

  /// The coefficients, lowest first, of the product of (x - p) over the points but the ith.
  static constexpr std::array<double, kInputSize> vanishing_except(int i) {
    std::array<double, kInputSize> coefficients{1};
    for (int j = 0; j < kInfinity; ++j) {
      for (int k = kInputSize - 1; k >= 0 && j != i; --k) {
        coefficients[k] = (k > 0 ? coefficients[k - 1] : 0) - kPoints[j] * coefficients[k];
      }
    }
    return coefficients;
  }

  /// That polynomial's value at point i, by which Lagrange interpolation divides.
  static constexpr double divisor(int i) {
    double product = 1;
    for (int j = 0; j < kInfinity && i != kInfinity; ++j) {
      if (j != i) product *= kPoints[i] - kPoints[j];
    }
    return product;
  }

  /// A row may change sign in both the filter and the input matrix. The first is made positive.
  static constexpr double sign(int i) { return i == 0 && divisor(0) < 0 ? -1 : 1; }

 public:
  /// G. It takes the divisions, as filters are transformed only once.
  static constexpr Matrix<kInputSize, kTaps> kFilter = [] {
    auto rows = powers<kTaps>();
    for (int i = 0; i < kInputSize; ++i) {
      for (double& entry : rows[i]) entry *= sign(i) / divisor(i);
    }
    return rows;
  }();

  /// B transposed.
  static constexpr Matrix<kInputSize, kInputSize> kInput = [] {
    Matrix<kInputSize, kInputSize> rows{};
    for (int i = 0; i < kInputSize; ++i) {
      rows[i] = vanishing_except(i);
      for (double& entry : rows[i]) entry *= sign(i);
    }
    return rows;
  }();

  /// A transposed.
  static constexpr Matrix<kOutputSize, kInputSize> kOutput = [] {
    Matrix<kOutputSize, kInputSize> rows{};
    for (int k = 0; k < kOutputSize; ++k) {
      for (int i = 0; i < kInputSize; ++i) rows[k][i] = powers<kOutputSize>()[i][k];
    }
    return rows;
  }();
};

using F2 = Transform<0, 1, -1>;
using F4 = Transform<0, 1, -1, 2, -2>;

}  // namespace ndops::winograd
