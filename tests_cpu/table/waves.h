#pragma once

#include <cmath>

#include "tests_cpu/table/literals.h"

// For records whose expected values a peer worked out, in float64 and to six decimals.

namespace ndops::test {

inline constexpr double kSixDecimals = 1e-6;

inline Tensor doubles(const Shape& shape, const std::vector<double>& values) {
  return tensor_of(DType::float64, shape, values);
}

/// sin(phase), sin(phase + 1.7), sin(phase + 3.4), ...
inline Tensor wave(int phase, const Shape& shape) {
  std::vector<double> values(element_count(shape));
  for (size_t i = 0; i < values.size(); ++i) values[i] = std::sin(phase + 1.7 * i);
  return doubles(shape, values);
}

}  // namespace ndops::test
