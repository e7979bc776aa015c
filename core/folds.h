#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "core/host_device.h"
#include "ndops/dtype.h"

// The scalar meaning of reductions, shared by every device: each element becomes a term, the terms
// are combined in any order, and the total is finished.

namespace ndops {

/// square_sum and exp_sum first subtract a centre from each element.
enum class Fold : uint8_t { sum, abs_sum, square_sum, exp_sum, product, max, abs_max, min };
inline constexpr int kFoldCount = 8;

/// `logarithm` also adds back the centre that exp_sum took away.
enum class Ending : uint8_t { none, root, logarithm };

/// ending(fold(x) / divisor).
struct Folding {
  Fold fold;
  int64_t divisor = 1;
  Ending ending = Ending::none;

  constexpr bool changes_totals() const { return divisor != 1 || ending != Ending::none; }
};

/// The types in which elements are combined or ordered.
inline constexpr DTypeSet kFoldingFloats{DType::float32, DType::float64};
inline constexpr DTypeSet kFoldingTypes = kFoldingFloats | DTypeSet{DType::int64, DType::uint64};

/// The one of kFoldingTypes that holds every value of `dtype`.
constexpr DType folding_dtype(DType dtype) {
  if (kFoldingTypes.contains(dtype)) return dtype;
  return kFloats.contains(dtype) ? DType::float32 : DType::int64;
}

/// The fold that joins partial results of `fold`.
constexpr Fold merging(Fold fold) {
  if (fold == Fold::max || fold == Fold::abs_max) return Fold::max;
  return fold == Fold::product || fold == Fold::min ? fold : Fold::sum;
}

/// Calls `function.operator()<F>()` with `fold` as a constant.
template <class Function>
void dispatch_fold(Fold fold, const Function& function) {
  [&]<int... Is>(std::integer_sequence<int, Is...> /*folds*/) {
    ((fold == static_cast<Fold>(Is) ? function.template operator()<static_cast<Fold>(Is)>()
                                    : void()),
     ...);
  }(std::make_integer_sequence<int, kFoldCount>());
}

namespace folds {

/// The type in which running sums and products of T are kept.
template <class T>
using Running = std::conditional_t<std::is_floating_point_v<T>, double, T>;

/// The type in which T wraps around instead of overflowing.
template <class T>
using Modular = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

template <class T>
NDOPS_HOST_DEVICE bool is_nan(T value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

template <class T>
NDOPS_HOST_DEVICE constexpr T identity(Fold fold) {
  using Limits = std::numeric_limits<T>;
  if (merging(fold) == Fold::sum) return 0;
  if (fold == Fold::product) return 1;
  if (fold == Fold::min) return Limits::has_infinity ? Limits::infinity() : Limits::max();
  return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
}

/// An infinite centre would turn the elements that equal it into NaN.
template <class T>
NDOPS_HOST_DEVICE T finite_or_zero(T centre) {
  return is_nan(centre * 0) ? 0 : centre;
}

template <class T>
NDOPS_HOST_DEVICE T term(Fold fold, T x, T centre) {
  if (fold == Fold::square_sum) {
    const Modular<T> distance = static_cast<Modular<T>>(x) - static_cast<Modular<T>>(centre);
    return static_cast<T>(distance * distance);
  }
  [[maybe_unused]] const bool takes_magnitude = fold == Fold::abs_sum || fold == Fold::abs_max;
  if constexpr (std::is_floating_point_v<T>) {
    if (fold == Fold::exp_sum) return std::exp(x - finite_or_zero(centre));
    if (takes_magnitude) return std::fabs(x);
  } else if constexpr (std::is_signed_v<T>) {
    if (takes_magnitude && x < 0) return static_cast<T>(-static_cast<uint64_t>(x));
  }
  return x;
}

/// NaN wins over any number.
template <class T>
NDOPS_HOST_DEVICE T combine(Fold fold, T a, T b) {
  const auto left = static_cast<Modular<T>>(a);
  const auto right = static_cast<Modular<T>>(b);
  if (merging(fold) == Fold::sum) return static_cast<T>(left + right);
  if (fold == Fold::product) return static_cast<T>(left * right);
  return (fold == Fold::min ? a < b : a > b) || is_nan(a) ? a : b;
}

/// Integers are divided towards zero, by a positive divisor, and take no ending.
template <class T>
NDOPS_HOST_DEVICE T finish(const Folding& folding, T total, T centre) {
  if (folding.divisor != 1) total /= static_cast<T>(folding.divisor);
  if constexpr (std::is_floating_point_v<T>) {
    if (folding.ending == Ending::root) return std::sqrt(total);
    if (folding.ending == Ending::logarithm) return std::log(total) + finite_or_zero(centre);
  }
  return total;
}

/// Whether a search for `wanted` stops at `value`.
template <class T>
NDOPS_HOST_DEVICE bool is_match(T value, T wanted) {
  return value == wanted || is_nan(value);
}

}  // namespace folds
}  // namespace ndops
