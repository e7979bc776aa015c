#pragma once

#include <cmath>

#include "core/functors/arithmetic.h"

// Linear quantisation. Integers arrive as floats, and the conversion of a result saturates it.

namespace ndops::functors {

struct Quantize : Functor<3, kFloats> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T scale, T zero_point) const {
    return std::rint(x / scale) + zero_point;
  }
};

struct Dequantize : Functor<3, kFloats> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T scale, T zero_point) const {
    return (x - zero_point) * scale;
  }
};

/// The codes run from alpha to beta.
struct FakeQuantize : Functor<3, kFloats> {
  static constexpr std::string_view kRefusal = "min is greater than max";
  template <class T>
  static constexpr bool kMayRefuse = true;

  template <class T>
  NDOPS_HOST_DEVICE static bool refuses(T /*x*/, T min, T max) {
    return min > max;
  }

  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x, T min, T max) const {
    const T first = T(alpha);
    const T last = T(beta);
    const T scale = (max - min) / (last - first);
    // The range shifts until 0 has a code of its own.
    const T zero = std::floor(clamped(first - min / scale, first, last) + T(0.5));
    const T low = (first - zero) * scale;
    const T offset = clamped(x, low, (last - zero) * scale) - low;
    const T steps = std::floor(offset * ((last - first) / (max - min)) + T(0.5));
    return min == max ? min : (steps + first - zero) * scale;
  }
};

}  // namespace ndops::functors
