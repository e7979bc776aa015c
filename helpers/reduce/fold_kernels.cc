#include "helpers/reduce/fold_kernels.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "helpers/reduce/vector_folds-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

// Integers combine in any order, so the compiler vectorises their plain loops. They take no centre.

template <Fold F, class T>
void along_rows(const FoldTile& tile) {
  const auto* centres = static_cast<const T*>(tile.centres);
  const int64_t columns = tile.columns;
  for (int64_t row = 0; row < tile.rows; ++row) {
    const T* x = static_cast<const T*>(tile.values) + row * tile.stride;
    T total = folds::identity<T>(F);
    if constexpr (std::is_floating_point_v<T>) {
      total = fold_row<F>(x, columns, centres == nullptr ? 0 : centres[row]);
    } else {
      for (int64_t i = 0; i < columns; ++i) {
        total = folds::combine(F, total, folds::term<T>(F, x[i], 0));
      }
    }
    static_cast<T*>(tile.totals)[row] = total;
  }
}

/// Adds Rows rows to the totals. Sweeping whole rows keeps the hardware's prefetcher at work.
template <Fold F, int Rows, class T>
HWY_INLINE void fold_in_rows(const T* x, int64_t columns, int64_t stride, const T* centres,
                             T* totals) {
  for_each_vector<T>(columns, [&](int64_t i, auto count) HWY_ATTR {
    const Vector<T> centre = centres == nullptr ? splat<T>(0) : load(centres + i, count);
    Vector<T> terms = term<F>(load(x + i, count), centre);
    NDOPS_UNROLL for (int row = 1; row < Rows; ++row) {
      terms = combine<F>(terms, term<F>(load(x + row * stride + i, count), centre));
    }
    store(combine<F>(load(totals + i, count), terms), totals + i, count);
  });
}

template <Fold F, class T>
void down_columns(const FoldTile& tile) {
  const auto* x = static_cast<const T*>(tile.values);
  const auto* centres = static_cast<const T*>(tile.centres);
  auto* totals = static_cast<T*>(tile.totals);
  const int64_t columns = tile.columns;
  const int64_t stride = tile.stride;
  std::fill_n(totals, columns, folds::identity<T>(F));
  int64_t row = 0;
  if constexpr (std::is_floating_point_v<T>) {
    constexpr int kRows = F == Fold::exp_sum ? 1 : 6;
    for (; row + kRows <= tile.rows; row += kRows) {
      fold_in_rows<F, kRows>(x + row * stride, columns, stride, centres, totals);
    }
    for (; row < tile.rows; ++row) {
      fold_in_rows<F, 1>(x + row * stride, columns, stride, centres, totals);
    }
  } else {
    for (; row < tile.rows; ++row, x += stride) {
      for (int64_t i = 0; i < columns; ++i) {
        totals[i] = folds::combine(F, totals[i], folds::term<T>(F, x[i], 0));
      }
    }
  }
}

FoldKernels find_fold_kernels(Fold fold, DType dtype) {
  FoldKernels kernels{};
  dispatch<kFoldingTypes>(dtype, [&]<class T>() {
    dispatch_fold(fold, [&]<Fold F>() { kernels = {along_rows<F, T>, down_columns<F, T>}; });
  });
  return kernels;
}

int64_t search_row(const float* row, int64_t length, float wanted, bool last) {
  constexpr int64_t kN = kLanes<float>;
  // Passes over the whole vectors that hold no match.
  int64_t passed = 0;
  for (; passed + kN <= length; passed += kN) {
    const Vector<float> values = load(row + (last ? length - passed - kN : passed));
    const auto matches = hn::Or(hn::Eq(values, splat(wanted)), hn::IsNaN(values));
    if (!hn::AllFalse(hn::ScalableTag<float>(), matches)) break;
  }
  const auto index = [&] { return last ? length - 1 - passed : passed; };
  while (passed + 1 < length && !folds::is_match(row[index()], wanted)) ++passed;
  return index();
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(find_fold_kernels);
HWY_EXPORT(search_row);

FoldKernels fold_kernels(Fold fold, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(find_fold_kernels)(fold, dtype);
}

int64_t find_in_row(const float* row, int64_t length, float wanted, bool last) {
  return HWY_DYNAMIC_DISPATCH(search_row)(row, length, wanted, last);
}

}  // namespace ndops::cpu
#endif
