#pragma once

#include <cmath>

#include "core/convert_element.h"
#include "core/functors/functor.h"

// Arithmetic on integers and floats, and rounding.

namespace ndops::functors {

struct Negate : Functor<1, kNumbers, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    return static_cast<T>(-static_cast<Wrapping<T>>(x));
  }
};

struct Abs : Functor<1, kNumbers, kNumbers> {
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

struct Add : Functor<2, kNumbers, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    return static_cast<T>(static_cast<Wrapping<T>>(x) + static_cast<Wrapping<T>>(y));
  }
};

struct Subtract : Functor<2, kNumbers, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    return static_cast<T>(static_cast<Wrapping<T>>(x) - static_cast<Wrapping<T>>(y));
  }
};

struct Multiply : Functor<2, kNumbers, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    return static_cast<T>(static_cast<Wrapping<T>>(x) * static_cast<Wrapping<T>>(y));
  }
};

NDOPS_UNARY_FUNCTOR(Square, kNumbers, kFloat32, Multiply{}(x, x));
NDOPS_UNARY_FUNCTOR(Cube, kNumbers, kFloat32, Multiply{}(Square{}(x), x));
NDOPS_UNARY_FUNCTOR(Reciprocal, kFloats, kFloat32, 1 / x);
NDOPS_UNARY_FUNCTOR(Sqrt, kFloats, kFloat32, std::sqrt(x));
NDOPS_UNARY_FUNCTOR(Rsqrt, kFloats, kFloat32, 1 / std::sqrt(x));
NDOPS_BINARY_FUNCTOR(SquaredDifference, kNumbers, kFloat32, Square{}(Subtract{}(x, y)));
NDOPS_BINARY_FUNCTOR(DivideNoNan, kFloats, kFloat32, y == 0 ? 0 : x / y);
NDOPS_BINARY_FUNCTOR(MultiplyNoNan, kFloats, kFloat32, y == 0 ? 0 : x * y);

NDOPS_UNARY_FUNCTOR(Floor, kFloats, kFloat32, std::floor(x));
NDOPS_UNARY_FUNCTOR(Ceil, kFloats, kFloat32, std::ceil(x));
NDOPS_UNARY_FUNCTOR(Trunc, kFloats, kFloat32, std::trunc(x));
NDOPS_UNARY_FUNCTOR(Round, kFloats, kFloat32, std::rint(x));
NDOPS_UNARY_FUNCTOR(RoundHalfAway, kFloats, kNone, std::round(x));

template <class T>
NDOPS_HOST_DEVICE bool is_negative([[maybe_unused]] T x) {
  if constexpr (std::is_signed_v<T>) {
    return x < 0;
  } else {
    return false;
  }
}

NDOPS_UNARY_FUNCTOR(Sign, kNumbers, kFloat32, x > 0 ? T(1) : is_negative(x) ? T(-1) : x);

template <const DTypeSet& Hot>
struct Division : Functor<2, kNumbers, Hot> {
  static constexpr std::string_view kRefusal = "integer division by zero";
  template <class T>
  static constexpr bool kMayRefuse = std::is_integral_v<T>;

  template <class T>
  NDOPS_HOST_DEVICE static bool refuses(T /*x*/, T y) {
    return kMayRefuse<T> && y == 0;
  }
};

struct Divide : Division<kFloats> {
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

struct TruncateDivide : Division<kFloat32> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      return Divide{}(x, y);
    } else {
      return std::trunc(x / y);
    }
  }
};

struct TruncateMod : Division<kNone> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      return Subtract{}(x, Multiply{}(Divide{}(x, y), y));
    } else {
      return std::fmod(x, y);
    }
  }
};

struct FloorDivide : Division<kFloat32> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      const bool was_rounded_up = TruncateMod{}(x, y) != 0 && is_negative(x) != is_negative(y);
      return Subtract{}(Divide{}(x, y), static_cast<T>(was_rounded_up));
    } else {
      return std::floor(x / y);
    }
  }
};

struct FloorMod : Division<kNone> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    const T rest = TruncateMod{}(x, y);
    if constexpr (std::is_floating_point_v<T>) {
      if (rest == 0) return std::copysign(rest, y);
    }
    return rest != 0 && is_negative(rest) != is_negative(y) ? Add{}(rest, y) : rest;
  }
};

/// pow(x, 0.5), which differs from the square root at -0 and minus infinity.
NDOPS_UNARY_FUNCTOR(PowHalf, kFloats, kFloat32, x == -INFINITY ? -x : std::sqrt(x) + 0);

struct Pow : Functor<2, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      if (is_negative(y) && Abs{}(x) != 1) return 0;
      T power = 1;
      for (auto bits = static_cast<Wrapping<T>>(y); bits != 0; bits >>= 1, x = Square{}(x)) {
        if ((bits & 1) != 0) power = Multiply{}(power, x);
      }
      return power;
    } else {
      return y == 2 ? x * x : y == T(0.5) ? PowHalf{}(x) : std::pow(x, y);
    }
  }
};

// NOLINTBEGIN(misc-redundant-expression): x != x finds NaN in any type.

struct Maximum : Functor<2, kNumbers, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    return x > y || x != x ? x : y;
  }
};

struct Minimum : Functor<2, kNumbers, kNumbers> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T y) const {
    return x < y || x != x ? x : y;
  }
};

// NOLINTEND(misc-redundant-expression)

/// min(max(x, low), high), which keeps a NaN in x.
template <class T>
NDOPS_HOST_DEVICE T clamped(T x, T low, T high) {
  const T raised = low > x ? low : x;
  return high < raised ? high : raised;
}

NDOPS_UNARY_FUNCTOR(Clip, kNumbers, kFloat32,
                    clamped(x, convert_element<T>(alpha), convert_element<T>(beta)));

}  // namespace ndops::functors
