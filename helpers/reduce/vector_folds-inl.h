// core/folds.h for vectors of float or double. Included once a SIMD target.

#if defined(NDOPS_VECTOR_FOLDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NDOPS_VECTOR_FOLDS_INL_H
#undef NDOPS_VECTOR_FOLDS_INL_H
#else
#define NDOPS_VECTOR_FOLDS_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>

#include "blas/tile-inl.h"
#include "blas/vector_math-inl.h"
#include "core/folds.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
namespace vector_math = blas::HWY_NAMESPACE::vector_math;
using blas::HWY_NAMESPACE::for_each_vector;
using blas::HWY_NAMESPACE::kLanes;
using blas::HWY_NAMESPACE::load;
using blas::HWY_NAMESPACE::store;
using blas::HWY_NAMESPACE::Vector;

template <class T>
HWY_INLINE Vector<T> splat(T value) {
  return hn::Set(hn::ScalableTag<T>(), value);
}

/// `values` in the first `count` lanes, and `rest` in the others.
template <class T>
HWY_INLINE Vector<T> first_lanes(Vector<T> values, int64_t count, T rest) {
  return hn::IfThenElse(hn::FirstN(hn::ScalableTag<T>(), count), values, splat(rest));
}

/// For double, which has no vector functions.
template <class Function>
HWY_INLINE Vector<double> each_lane(Vector<double> values, const Function& function) {
  HWY_ALIGN double lanes[kLanes<double>];
  store(values, lanes);
  for (double& lane : lanes) lane = function(lane);
  return load(lanes);
}

/// With Nonpositive, for lanes that are at most 0 or NaN.
template <bool Nonpositive, class V>
HWY_INLINE V exp_lanes(V x) {
  if constexpr (std::is_same_v<hn::TFromV<V>, double>) {
    return each_lane(x, [](double lane) { return std::exp(lane); });
  } else if constexpr (Nonpositive) {
    return vector_math::exp_nonpositive(hn::DFromV<V>(), x);
  } else {
    return vector_math::exp(hn::DFromV<V>(), x);
  }
}

template <Fold F, class V>
HWY_INLINE V term(V x, V centre) {
  if constexpr (F == Fold::abs_sum || F == Fold::abs_max) {
    return hn::Abs(x);
  } else if constexpr (F == Fold::square_sum) {
    return hn::Mul(hn::Sub(x, centre), hn::Sub(x, centre));
  } else if constexpr (F == Fold::exp_sum) {
    return exp_lanes<false>(hn::Sub(x, hn::IfThenElseZero(hn::IsFinite(centre), centre)));
  } else {
    return x;
  }
}

template <Fold F, class V>
HWY_INLINE V combine(V a, V b) {
  if constexpr (merging(F) == Fold::sum) {
    return hn::Add(a, b);
  } else if constexpr (F == Fold::product) {
    return hn::Mul(a, b);
  } else {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    // These instructions give their second operand if either is NaN.
    return hn::IfThenElse(hn::IsNaN(a), a, F == Fold::min ? hn::Min(a, b) : hn::Max(a, b));
#else
    return hn::IfThenElse(hn::Or(F == Fold::min ? hn::Lt(a, b) : hn::Gt(a, b), hn::IsNaN(a)), a, b);
#endif
  }
}

template <Fold F, class V>
HWY_INLINE hn::TFromV<V> combine_lanes(V values) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(hn::DFromV<V>()) > 1) {
    const hn::Half<hn::DFromV<V>> half;
    return combine_lanes<F>(combine<F>(hn::LowerHalf(half, values), hn::UpperHalf(half, values)));
  }
#endif
  return hn::GetLane(values);
}

/// The longest row that is summed in one sweep: rounding errors grow with each lane's share.
template <class T>
inline constexpr int64_t kSweepLength = 256 * kLanes<T>;

template <Fold F, class T>
HWY_INLINE T fold_sweep(const T* x, int64_t length, T centre) {
  constexpr int64_t kN = kLanes<T>;
  const Vector<T> centres = splat(centre);
  // Two chains of two terms each hide the latency of combining.
  Vector<T> first = splat(folds::identity<T>(F));
  Vector<T> second = first;
  const auto term_at = [&](int64_t i) HWY_ATTR { return term<F>(load(x + i), centres); };
  int64_t i = 0;
  for (; i + 4 * kN <= length; i += 4 * kN) {
    first = combine<F>(first, combine<F>(term_at(i), term_at(i + kN)));
    second = combine<F>(second, combine<F>(term_at(i + 2 * kN), term_at(i + 3 * kN)));
  }
  for (; i + kN <= length; i += kN) first = combine<F>(first, term_at(i));
  if (i < length) {
    second = combine<F>(second, first_lanes(term<F>(load(x + i, length - i), centres), length - i,
                                            folds::identity<T>(F)));
  }
  return combine_lanes<F>(combine<F>(first, second));
}

template <Fold F, class T>
HWY_NOINLINE T fold_halves(const T* x, int64_t length, T centre) {
  if (length <= kSweepLength<T>) return fold_sweep<F>(x, length, centre);
  const int64_t half = round_up(length / 2, 4 * kLanes<T>);
  return folds::combine(F, fold_halves<F>(x, half, centre),
                        fold_halves<F>(x + half, length - half, centre));
}

template <Fold F, class T>
HWY_INLINE T fold_row(const T* x, int64_t length, T centre = 0) {
  return length <= kSweepLength<T> ? fold_sweep<F>(x, length, centre)
                                   : fold_halves<F>(x, length, centre);
}

}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
