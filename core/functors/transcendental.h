#pragma once

#include <cmath>

#include "core/functors/functor.h"

// The functions of the C library. On the CPU, float32 takes helpers/elementwise/vector_kernels.cc
// instead.

namespace ndops::functors {

NDOPS_UNARY_FUNCTOR(Exp, kFloats, kFloat32, std::exp(x));
NDOPS_UNARY_FUNCTOR(Expm1, kFloats, kNone, std::expm1(x));
NDOPS_UNARY_FUNCTOR(Log, kFloats, kFloat32, std::log(x));
NDOPS_UNARY_FUNCTOR(Log1p, kFloats, kNone, std::log1p(x));
NDOPS_UNARY_FUNCTOR(Sin, kFloats, kNone, std::sin(x));
NDOPS_UNARY_FUNCTOR(Cos, kFloats, kNone, std::cos(x));
NDOPS_UNARY_FUNCTOR(Tan, kFloats, kNone, std::tan(x));
NDOPS_UNARY_FUNCTOR(Asin, kFloats, kNone, std::asin(x));
NDOPS_UNARY_FUNCTOR(Acos, kFloats, kNone, std::acos(x));
NDOPS_UNARY_FUNCTOR(Atan, kFloats, kNone, std::atan(x));
NDOPS_UNARY_FUNCTOR(Sinh, kFloats, kNone, std::sinh(x));
NDOPS_UNARY_FUNCTOR(Cosh, kFloats, kNone, std::cosh(x));
NDOPS_UNARY_FUNCTOR(Tanh, kFloats, kFloat32, std::tanh(x));
NDOPS_UNARY_FUNCTOR(Asinh, kFloats, kNone, std::asinh(x));
NDOPS_UNARY_FUNCTOR(Acosh, kFloats, kNone, std::acosh(x));
NDOPS_UNARY_FUNCTOR(Atanh, kFloats, kNone, std::atanh(x));
NDOPS_UNARY_FUNCTOR(Erf, kFloats, kFloat32, std::erf(x));
NDOPS_UNARY_FUNCTOR(Erfc, kFloats, kNone, std::erfc(x));

NDOPS_BINARY_FUNCTOR(Atan2, kFloats, kNone, std::atan2(x, y));
NDOPS_BINARY_FUNCTOR(Xlogy, kFloats, kNone, x == 0 ? 0 : x * std::log(y));

}  // namespace ndops::functors
