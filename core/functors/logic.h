#pragma once

#include <cmath>

#include "core/functors/functor.h"

// Comparisons, tests and choices.

namespace ndops::functors {

#define NDOPS_PREDICATE(Name, types, expression)        \
  struct Name : Functor<2, types, types> {              \
    template <class T>                                  \
    NDOPS_HOST_DEVICE bool operator()(T x, T y) const { \
      return (expression);                              \
    }                                                   \
  }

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

struct Not : Functor<1, kBool, kBool> {
  NDOPS_HOST_DEVICE bool operator()(bool x) const { return !x; }
};

struct Select : Functor<3, kNumbersAndBool, kNumbersAndBool> {
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T condition, T x, T y) const {
    return condition != 0 ? x : y;
  }
};

struct IsNan : Functor<1, kFloats> {
  template <class T>
  NDOPS_HOST_DEVICE bool operator()(T x) const {
    return std::isnan(x);
  }
};

struct IsInf : Functor<1, kFloats> {
  template <class T>
  NDOPS_HOST_DEVICE bool operator()(T x) const {
    return std::fabs(x) == INFINITY;
  }
};

struct IsFinite : Functor<1, kFloats> {
  template <class T>
  NDOPS_HOST_DEVICE bool operator()(T x) const {
    return std::fabs(x) < INFINITY;
  }
};

struct RequireFinite : Functor<1, kFloats> {
  static constexpr std::string_view kRefusal = "x holds a NaN or an infinity";
  template <class T>
  static constexpr bool kMayRefuse = true;

  template <class T>
  NDOPS_HOST_DEVICE static bool refuses(T x) {
    return !IsFinite{}(x);
  }

  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    return x;
  }
};

}  // namespace ndops::functors
