#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "core/host_device.h"
#include "ndops/dtype.h"

// The scalar meaning of each elementwise op, shared by every device. A new one is a struct here,
// an entry in All, and a declaration in ops/elementwise/.

namespace ndops::functors {

/// Functors are compiled only for these; other dtypes are converted on the way in and out.
inline constexpr DTypeSet kComputeTypes{DType::boolean, DType::uint8,   DType::int32,  DType::int64,
                                        DType::uint64,  DType::float32, DType::float64};

/// The compute type that holds every value of `dtype`.
constexpr DType compute_dtype(DType dtype) {
  if (kComputeTypes.contains(dtype)) return dtype;
  if (kFloats.contains(dtype)) return DType::float32;
  return dtype == DType::uint32 ? DType::int64 : DType::int32;
}

/// The base of a functor with Arity arguments of one type, which is among Types. Its call operator
/// returns that type or bool.
template <int Arity, DTypeSet Types>
struct Functor {
  static constexpr int kArity = Arity;
  static constexpr DTypeSet kTypes = Types;
};

/// A functor that has no answer for some arguments: `refuses` finds them and kRefusal says why.
/// Its call operator must still be harmless on them. kMayRefuse<T> tells whether T has any, since
/// the host must wait for a card to learn of one.
template <class F>
concept Partial = requires { F::kRefusal; };

/// The type in which T's arithmetic wraps around instead of overflowing.
template <class T>
using Wrapping = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                             std::type_identity<T>>::type;

struct Negate : Functor<1, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    return static_cast<T>(-static_cast<Wrapping<T>>(x));
  }
};

struct Abs : Functor<1, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    if constexpr (std::is_floating_point_v<T>) {
      return std::fabs(x);
    } else if constexpr (std::is_signed_v<T>) {
      return x < 0 ? Negate{}(x) : x;
    } else {
      return x;
    }
  }
};

struct Add : Functor<2, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    return static_cast<T>(static_cast<Wrapping<T>>(x) + static_cast<Wrapping<T>>(y));
  }
};

struct Subtract : Functor<2, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    return static_cast<T>(static_cast<Wrapping<T>>(x) - static_cast<Wrapping<T>>(y));
  }
};

struct Multiply : Functor<2, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    return static_cast<T>(static_cast<Wrapping<T>>(x) * static_cast<Wrapping<T>>(y));
  }
};

struct Divide : Functor<2, kNumbers> {
  static constexpr std::string_view kRefusal = "integer division by zero";
  template <class T>
  static constexpr bool kMayRefuse = std::is_integral_v<T>;

  template <class T>
  NDOPS_HOST_DEVICE static bool refuses(T /*x*/, T y) {
    return kMayRefuse<T> && y == 0;
  }

  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      // The processor traps on both; the lowest value divided by -1 wraps to itself.
      if (y == 0) return 0;
      if (std::is_signed_v<T> && y == static_cast<T>(-1)) return Negate{}(x);
    }
    return x / y;
  }
};

// NOLINTBEGIN(misc-redundant-expression): x != x finds NaN in any type.

struct Maximum : Functor<2, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    return x > y || x != x ? x : y;
  }
};

struct Minimum : Functor<2, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    return x < y || x != x ? x : y;
  }
};

// NOLINTEND(misc-redundant-expression)

#define NDOPS_PREDICATE(Name, types, expression)        \
  struct Name : Functor<2, types> {                     \
    template <class T>                                  \
    NDOPS_HOST_DEVICE bool operator()(T x, T y) const { \
      return (expression);                              \
    }                                                   \
  }

inline constexpr DTypeSet kBool{DType::boolean};

NDOPS_PREDICATE(Equal, kNumbersAndBool, x == y);
NDOPS_PREDICATE(NotEqual, kNumbersAndBool, x != y);
NDOPS_PREDICATE(Less, kNumbers, x < y);
NDOPS_PREDICATE(LessEqual, kNumbers, x <= y);
NDOPS_PREDICATE(Greater, kNumbers, x > y);
NDOPS_PREDICATE(GreaterEqual, kNumbers, x >= y);
NDOPS_PREDICATE(And, kBool, x&& y);
NDOPS_PREDICATE(Or, kBool, x || y);
NDOPS_PREDICATE(Xor, kBool, x != y);

#undef NDOPS_PREDICATE

struct Not : Functor<1, kBool> {
  NDOPS_HOST_DEVICE bool operator()(bool x) const { return !x; }
};

struct Select : Functor<3, kNumbersAndBool> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T condition, T x, T y) const {
    return condition != 0 ? x : y;
  }
};

/// Each backend builds its kernels from this list, and an op names its functor by its index here.
using All = std::tuple<Negate, Abs, Add, Subtract, Multiply, Divide, Maximum, Minimum, Equal,
                       NotEqual, Less, LessEqual, Greater, GreaterEqual, And, Or, Xor, Not, Select>;

template <class F>
inline constexpr int kIndexOf = detail::index_in<F, All>();

inline constexpr int kMaxArity = 3;

/// What F returns for arguments of type T.
template <class F, class T>
using Result = decltype(std::apply(F{}, std::array<T, F::kArity>{}));

}  // namespace ndops::functors
