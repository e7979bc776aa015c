#include <gtest/gtest.h>

#include <numeric>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

/// Transposes into the first `columns` of rows that are `stride` apart, whose rest must stay.
template <class T>
void expect_transposition(int64_t rows, int64_t columns, int64_t stride) {
  SCOPED_TRACE(fmt::format("{} by {} of {}", rows, columns, stride));
  const Tensor source = Tensor::empty(kDTypeOf<T>, {columns, rows});
  // As floats these would be signalling NaNs, whose bits must survive too.
  const T first = sizeof(T) == 4 ? T{0x7F800001} : static_cast<T>(0x7FF0000000000001);
  std::iota(source.mutable_data<T>(), source.mutable_data<T>() + source.size(), first);
  const Tensor target = Tensor::empty(source.dtype(), {rows, stride});
  T* const values = target.mutable_data<T>();
  for_each_configuration([&](const LaunchContext& context) {
    std::fill_n(values, target.size(), T{0});
    target.slice(1, 0, columns).copy_from(source.permute({1, 0}), context);
    int64_t wrong = 0;
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t column = 0; column < stride; ++column) {
        const T expected = column < columns ? static_cast<T>(first + column * rows + row) : T{0};
        wrong += values[row * stride + column] != expected ? 1 : 0;
      }
    }
    EXPECT_EQ(wrong, 0);
  });
}

TEST(Transposition, OfSmallMatrices) {
  for (const int64_t rows : {3, 4, 17, 70}) {
    for (const int64_t columns : {2, 3, 16, 45}) {
      expect_transposition<uint32_t>(rows, columns, columns);
      expect_transposition<uint64_t>(rows, columns, columns + 1);
    }
  }
}

TEST(Transposition, OfMatricesThatAreWrittenPastTheCaches) {
  expect_transposition<uint32_t>(4101, 1045, 1056);
  expect_transposition<uint32_t>(4101, 1045, 1045);
  expect_transposition<uint64_t>(2051, 1037, 1040);
}

}  // namespace
}  // namespace ndops::test
