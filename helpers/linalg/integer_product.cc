#include "helpers/linalg/integer_product.h"

#include <algorithm>
#include <tuple>
#include <type_traits>

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

/// Adds Steps rows of b, from row `k` on, to a row of c at once, which saves loads and stores.
template <int Steps, class T>
HWY_INLINE void add_rows(const T* factors, int64_t factor_stride, blas::Matrix<const T> b,
                         int64_t k, T* HWY_RESTRICT out) {
  using Unsigned = std::make_unsigned_t<T>;
  for (int64_t column = 0; column < b.columns; ++column) {
    auto sum = static_cast<Unsigned>(out[column]);
    for (int64_t i = k; i < k + Steps; ++i) {
      sum += static_cast<Unsigned>(factors[i * factor_stride]) *
             static_cast<Unsigned>(b.data[i * b.row_stride + column]);
    }
    out[column] = static_cast<T>(sum);
  }
}

template <class T>
void add_integer_product(blas::Matrix<const T> a, blas::Matrix<const T> b, blas::Matrix<T> c) {
  constexpr int kSteps = 4;
  for (int64_t row = 0; row < c.rows; ++row) {
    const T* const factors = a.data + row * a.row_stride;
    T* const out = c.data + row * c.row_stride;
    int64_t k = 0;
    for (; k + kSteps <= b.rows; k += kSteps) add_rows<kSteps>(factors, a.column_stride, b, k, out);
    for (; k < b.rows; ++k) add_rows<1>(factors, a.column_stride, b, k, out);
  }
}

auto find_integer_kernels() {
  return std::tuple{&add_integer_product<int32_t>, &add_integer_product<int64_t>};
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(find_integer_kernels);

template <class T>
void multiply_integers(blas::Matrix<const T> a, blas::Matrix<const T> b, blas::Matrix<T> c,
                       bool accumulate) {
  for (int64_t row = 0; row < c.rows && !accumulate; ++row) {
    std::fill_n(c.data + row * c.row_stride, c.columns, 0);
  }
  using Kernel = void (*)(decltype(a), decltype(b), decltype(c));
  std::get<Kernel>(HWY_DYNAMIC_DISPATCH(find_integer_kernels)())(a, b, c);
}

template void multiply_integers(blas::Matrix<const int32_t>, blas::Matrix<const int32_t>,
                                blas::Matrix<int32_t>, bool);
template void multiply_integers(blas::Matrix<const int64_t>, blas::Matrix<const int64_t>,
                                blas::Matrix<int64_t>, bool);

}  // namespace ndops::cpu
#endif
