#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/host_device.h"

// Functions from nothing but the operations that IEEE 754 rounds correctly. The C library's and
// CUDA's differ in their last bits, and one such bit can make a sampler reject on one device only.

namespace ndops::portable {

/// Of a positive, normal number.
NDOPS_HOST_DEVICE inline double log(double x) {
  const auto bits = std::bit_cast<int64_t>(x);
  const int64_t exponent = (bits - std::bit_cast<int64_t>(std::numbers::sqrt2 / 2)) >> 52;
  const auto near_one = std::bit_cast<double>(bits - exponent * (int64_t{1} << 52));
  // log(m) = 2 atanh((m - 1) / (m + 1)).
  const double s = (near_one - 1) / (near_one + 1);
  double series = 0;
  for (int n = 21; n > 0; n -= 2) series = series * (s * s) + 1.0 / n;
  return static_cast<double>(exponent) * std::numbers::ln2 + 2 * s * series;
}

/// Of a number that is at most 0.
NDOPS_HOST_DEVICE inline double exp(double x) {
  if (!(x > -708)) return 0;
  const double twos = std::floor(x * std::numbers::log2e + 0.5);
  const double rest = x - twos * std::numbers::ln2;
  double series = 1;
  for (int n = 13; n > 0; --n) series = 1 + series * rest * (1.0 / n);
  return series * std::bit_cast<double>((static_cast<int64_t>(twos) + 1023) << 52);
}

struct Direction {
  double sine;
  double cosine;
};

/// Of an angle from 0 to 1 whole turn.
NDOPS_HOST_DEVICE inline Direction direction(double turns) {
  const auto quarters = static_cast<int>(std::floor(4 * turns + 0.5));
  const double angle = (turns - 0.25 * quarters) * (2 * std::numbers::pi);
  double sine = 1;
  double cosine = 1;
  for (int n = 16; n > 0; n -= 2) {
    sine = 1 - sine * (angle * angle) * (1.0 / (n * (n + 1)));
    cosine = 1 - cosine * (angle * angle) * (1.0 / (n * (n - 1)));
  }
  sine *= angle;
  const Direction turned = quarters % 2 == 0 ? Direction{sine, cosine} : Direction{cosine, -sine};
  return (quarters & 2) == 0 ? turned : Direction{-turned.sine, -turned.cosine};
}

/// Of a whole number from 0, by Stirling's series, to about 1e-10.
NDOPS_HOST_DEVICE inline double log_factorial(double n) {
  double surplus = 1;
  while (n < 10) surplus *= ++n;
  const double r = 1 / (n * n);
  return (n + 0.5) * log(n) - n + 0.9189385332046728 + (1.0 / 12 - (1.0 / 360 - r / 1260) * r) / n -
         log(surplus);
}

}  // namespace ndops::portable
