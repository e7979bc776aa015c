#pragma once

#include <limits>
#include <numeric>

#include "tests_cpu/table/op_table.h"

// Short ways to write the tensors of a record.

namespace ndops::test {

inline constexpr float kInf = std::numeric_limits<float>::infinity();
inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

inline Tensor u8(const Shape& shape, const std::vector<double>& values) {
  return tensor_of(DType::uint8, shape, values);
}
inline Tensor i32(const Shape& shape, const std::vector<double>& values) {
  return tensor_of(DType::int32, shape, values);
}
inline Tensor i64(const Shape& shape, const std::vector<double>& values) {
  return tensor_of(DType::int64, shape, values);
}
inline Tensor f32(const Shape& shape, const std::vector<double>& values) {
  return tensor_of(DType::float32, shape, values);
}
inline Tensor flags(const Shape& shape, const std::vector<double>& values) {
  return tensor_of(DType::boolean, shape, values);
}

/// 1, 2, 3, ... as int32.
inline Tensor numbered(const Shape& shape) {
  std::vector<double> values(element_count(shape));
  std::iota(values.begin(), values.end(), 1);
  return i32(shape, values);
}

}  // namespace ndops::test
