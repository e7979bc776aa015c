#pragma once

#include <cmath>

#include "core/functors/arithmetic.h"

// Activations. Each keeps a NaN, and gives its limit at an infinity.

namespace ndops::functors {

/// x * gate, where a shut gate stops even an infinity.
template <class T>
NDOPS_HOST_DEVICE T gated(T x, T gate) {
  return MultiplyNoNan{}(x, gate);
}

NDOPS_UNARY_FUNCTOR(Relu, kNumbers, kFloat32, is_negative(x) ? 0 : x);
NDOPS_UNARY_FUNCTOR(Relu6, kNumbers, kFloat32, clamped<T>(x, 0, 6));
NDOPS_BINARY_FUNCTOR(Prelu, kNumbers, kFloat32, is_negative(x) ? Multiply{}(x, y) : x);
NDOPS_UNARY_FUNCTOR(HardTanh, kFloats, kFloat32, clamped<T>(x, -1, 1));
NDOPS_UNARY_FUNCTOR(HardSwish, kFloats, kFloat32,
                    gated(x, clamped<T>(x* T(1.0 / 6) + T(0.5), 0, 1)));
NDOPS_UNARY_FUNCTOR(Softsign, kFloats, kFloat32,
                    std::fabs(x) == INFINITY ? Sign{}(x) : x / (1 + std::fabs(x)));

NDOPS_UNARY_FUNCTOR(Sigmoid, kFloats, kFloat32, 1 / (1 + std::exp(-x)));
NDOPS_UNARY_FUNCTOR(Silu, kFloats, kFloat32, gated(x, Sigmoid{}(x)));
NDOPS_UNARY_FUNCTOR(Gelu, kFloats, kFloat32, gated(x, std::erfc(x* T(-0.7071067811865476)) / 2));
// (1 + tanh(u)) / 2 is sigmoid(2 u), which does not cancel.
NDOPS_UNARY_FUNCTOR(GeluTanh, kFloats, kFloat32,
                    gated(x, Sigmoid{}(T(1.5957691216057308) * x * (1 + T(0.044715) * x * x))));
NDOPS_UNARY_FUNCTOR(Softplus, kFloats, kNone, Relu{}(x) + std::log1p(std::exp(-std::fabs(x))));
NDOPS_UNARY_FUNCTOR(LogSigmoid, kFloats, kNone, -Softplus{}(-x));
NDOPS_UNARY_FUNCTOR(Mish, kFloats, kNone, gated(x, std::tanh(Softplus{}(x))));
NDOPS_UNARY_FUNCTOR(RectifiedTanh, kFloats, kNone, std::tanh(Relu{}(x)));

struct RationalTanh : Functor<1, kFloats> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    const T a = clamped<T>(std::fabs(x) * T(2.0 / 3), 0, 1e6);
    const T rise = a + a * a * (1 + T(1.41645) * a * a);
    return std::copysign(T(1.7159) * rise / (1 + rise), x);
  }
};

struct LeakyRelu : Functor<1, kFloats> {
  static constexpr std::array<std::string_view, 2> kAttributes{"alpha"};

  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    return x < 0 ? x * T(alpha) : x;
  }
};

struct ThresholdedRelu : Functor<1, kFloats> {
  static constexpr std::array<std::string_view, 2> kAttributes{"threshold"};

  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    return x <= T(alpha) ? 0 : x;
  }
};

struct HardSigmoid : Functor<1, kFloats> {
  static constexpr std::array<std::string_view, 2> kAttributes{"alpha", "beta"};

  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    return clamped<T>(x * T(alpha) + T(beta), 0, 1);
  }
};

struct Shrink : Functor<1, kFloats> {
  static constexpr std::array<std::string_view, 2> kAttributes{"threshold", "bias"};

  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    return x < -T(alpha) ? x + T(beta) : x <= T(alpha) ? 0 : x - T(beta);
  }
};

struct Elu : Functor<1, kFloats, kNone> {
  static constexpr std::array<std::string_view, 2> kAttributes{"alpha"};

  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    return x > 0 ? x : T(alpha) * std::expm1(x);
  }
};

struct Selu : Functor<1, kFloats, kNone> {
  static constexpr std::array<std::string_view, 2> kAttributes{"alpha", "gamma"};

  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    return T(beta) * (x > 0 ? x : T(alpha) * std::expm1(x));
  }
};

struct Celu : Functor<1, kFloats, kNone> {
  static constexpr std::array<std::string_view, 2> kAttributes{"alpha"};

  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    return x >= 0 ? x : T(alpha) * std::expm1(x / T(alpha));
  }
};

}  // namespace ndops::functors
