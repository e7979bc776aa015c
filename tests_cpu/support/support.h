#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <ostream>
#include <string_view>
#include <vector>

#include "ndops/call.h"

namespace ndops {

inline void PrintTo(const Shape& shape, std::ostream* out) {
  *out << to_string(shape);
}
inline void PrintTo(DType dtype, std::ostream* out) {
  *out << to_string(dtype);
}

}  // namespace ndops

namespace ndops::test {

/// A seeded generator that gives the same numbers with any standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits();
  /// From `low` to `high`, both included.
  int64_t integer(int64_t low, int64_t high);
  double real(double low, double high);
  bool chance(double probability) { return real(0, 1) < probability; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[integer(0, std::ssize(choices) - 1)];
  }

  /// Uniform values from `low` to `high`; whole numbers unless the dtype is a float.
  Tensor tensor(DType dtype, const Shape& shape, double low = -1, double high = 1);

 private:
  uint64_t state_;
};

std::vector<DType> dtypes_in(DTypeSet dtypes);

// These two use plain loops and none of the kernels under test.

/// A contiguous tensor of the values, converted. A string is the number's text, and "" for 0.
Tensor tensor_of(DType dtype, const Shape& shape, const std::vector<double>& values);
/// The elements of a numeric or bool tensor, in row-major order.
std::vector<double> values_of(const Tensor& tensor);

/// Steps a row-major index; false once it has wrapped around to all zeros.
bool next_index(Shape& index, const Shape& shape);

/// The same values in a writable view with reversed axes, gaps and a negative stride.
Tensor scrambled(const Tensor& tensor);

/// The same dtype and shape, and elements at most `tolerance` apart. NaN matches NaN.
testing::AssertionResult matches(const Tensor& got, const Tensor& expected, double tolerance = 0);

/// Whether `action` throws an Error with `code` whose message contains `cause`.
testing::AssertionResult refuses(FunctionRef<void()> action, std::string_view cause,
                                 ErrorCode code = ErrorCode::invalid_argument);

// Each test program defines these two, in its configurations.cc.

Device tested_device();

/// Runs `body` in each way that the tested device can work. On the CPU that is every SIMD target
/// that this machine has, with 1 and with several threads.
void for_each_configuration(FunctionRef<void(const LaunchContext&)> body);

}  // namespace ndops::test
