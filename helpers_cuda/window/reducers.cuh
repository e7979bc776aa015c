#pragma once

#include <limits>
#include <type_traits>

#include "core/functors.h"
#include "core/slots/window.h"
#include "helpers_cuda/kernels/convert.cuh"
#include "helpers_cuda/kernels/pack.cuh"

// What a window kernel does with two elements. Whatever can be a value is one, such as the sign of
// an integer or the choice of maximum or minimum, because each type is a copy of every kernel.

namespace ndops::cuda {

template <class T>
struct Sum {
  using Element = T;

  __device__ T operator()(T a, T b) const { return static_cast<T>(a + b); }

  T identity = 0;
};

/// The maximum or minimum of integers of either sign, held as unsigned ones.
template <class T>
struct IntegerExtreme {
  using Element = T;

  __device__ T operator()(T a, T b) const { return (a ^ identity) > (b ^ identity) ? a : b; }

  /// XOR with it puts the integers in order, from this one, which loses to all, at zero.
  T identity;
};

template <class T>
struct FloatExtreme {
  using Element = T;

  __device__ T operator()(T a, T b) const {
    using Number = std::conditional_t<HalfFloat<T>, float, T>;
    const auto left = convert_on_card<Number>(a);
    const auto right = convert_on_card<Number>(b);
    return (is_maximum ? left > right : left < right) || std::isnan(left) ? a : b;
  }

  T identity;
  bool is_maximum;
};

/// Calls `function` with the reducer for elements of `dtype`. A sum takes no 16-bit floats.
template <class Function>
void dispatch_reducer(DType dtype, Reducer reducer, const Function& function) {
  const bool is_maximum = reducer == Reducer::max;
  dispatch<kNumbers>(dtype, [&]<class T>() {
    if constexpr (!HalfFloat<T>) {
      if (reducer == Reducer::sum) return function(Sum<functors::Wrapping<T>>{});
    }
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      using Unsigned = std::make_unsigned_t<T>;
      function(IntegerExtreme<Unsigned>{
          static_cast<Unsigned>(is_maximum ? Limits::lowest() : Limits::max())});
    } else {
      constexpr float kInfinity = std::numeric_limits<float>::infinity();
      function(FloatExtreme<T>{T(is_maximum ? -kInfinity : kInfinity), is_maximum});
    }
  });
}

/// A running result for each of Size neighbouring elements.
template <class Op, int Size = Pack<typename Op::Element>::kSize>
struct Running {
  using Values = Pack<typename Op::Element, Size>;

  __device__ explicit Running(Op reducer) : op(reducer) {
#pragma unroll
    for (int i = 0; i < Size; ++i) values[i] = op.identity;
  }

  /// Takes in the first `count` elements at `address`; the other results then mean nothing.
  __device__ void include(const typename Op::Element* address, int64_t count) {
    const Values next = Size == 1 ? Values::load(address) : Values::load_some(address, count);
#pragma unroll
    for (int i = 0; i < Size; ++i) values[i] = op(values[i], next[i]);
  }

  Op op;
  Values values;
};

}  // namespace ndops::cuda
