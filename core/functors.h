#pragma once

#include <tuple>

#include "core/functors/activations.h"
#include "core/functors/arithmetic.h"
#include "core/functors/bits.h"
#include "core/functors/logic.h"
#include "core/functors/quantization.h"
#include "core/functors/special.h"
#include "core/functors/transcendental.h"

// The scalar meaning of each elementwise op, shared by every device. A new one is a struct in
// core/functors/, an entry in All, and a declaration in ops/elementwise/.

namespace ndops::functors {

/// Each backend builds its kernels from this list, and an op names its functor by its index here.
using All = std::tuple<
    // arithmetic.h
    Negate, Abs, Add, Subtract, Multiply, Square, Cube, Reciprocal, Sqrt, Rsqrt, SquaredDifference,
    DivideNoNan, MultiplyNoNan, Floor, Ceil, Trunc, Round, RoundHalfAway, Sign, Divide,
    TruncateDivide, TruncateMod, FloorDivide, FloorMod, PowHalf, Pow, Maximum, Minimum, Clip,
    // logic.h
    Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, And, Or, Xor, Not, Select, IsNan,
    IsInf, IsFinite, RequireFinite,
    // bits.h
    BitwiseNot, BitwiseAnd, BitwiseOr, BitwiseXor, ShiftLeft, ShiftRight, RotateLeft, RotateRight,
    BitCount,
    // transcendental.h
    Exp, Expm1, Log, Log1p, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
    Erf, Erfc, Atan2, Xlogy,
    // activations.h
    Relu, Relu6, Prelu, HardTanh, HardSwish, Softsign, Sigmoid, Silu, Gelu, GeluTanh, Softplus,
    LogSigmoid, Mish, RectifiedTanh, RationalTanh, LeakyRelu, ThresholdedRelu, HardSigmoid, Shrink,
    Elu, Selu, Celu,
    // quantization.h
    Quantize, Dequantize, FakeQuantize,
    // special.h
    Lgamma, Digamma, Polygamma, Zeta, Igamma, Igammac, Betainc>;

template <class F, class... Fs>
consteval int index_among(std::tuple<Fs...>* /*functors*/) {
  static_assert((std::is_same_v<F, Fs> || ...), "the functor is missing from All");
  int index = 0;
  (void)((std::is_same_v<F, Fs> || (++index, false)) || ...);
  return index;
}

template <class F>
inline constexpr int kIndexOf = index_among<F>(static_cast<All*>(nullptr));

}  // namespace ndops::functors
