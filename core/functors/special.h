#pragma once

#include <cmath>
#include <numbers>

#include "core/functors/functor.h"

// Gamma, zeta and beta functions, in float64. Every loop is bounded, and an argument outside a
// function's domain gives NaN.

namespace ndops::functors {

namespace special {

inline constexpr double kEpsilon = 0x1p-53;
inline constexpr int kMostTerms = 20000;

NDOPS_HOST_DEVICE inline double log_gamma(double x) {
#ifdef __CUDA_ARCH__
  return ::lgamma(x);
#else
  int sign = 0;
  return ::lgamma_r(x, &sign);  // lgamma() writes the sign to a global.
#endif
}

/// The sum over k from 1 to 8 of B(2k) / (2k)! * s (s + 1) ... (s + 2k - 2) / w^(2k - 1): how
/// Euler and Maclaurin correct the integral of t^-s from w on, in units of w^-s.
NDOPS_HOST_DEVICE inline double bernoulli_series(double s, double w) {
  const auto term = [&](int k, double coefficient, double higher) {
    return coefficient + (s + 2 * k - 1) / w * (s + 2 * k) / w * higher;
  };
  double sum = -3617 / 10670622842880000.0;
  sum = term(7, 1 / 74724249600.0, sum);
  sum = term(6, -691 / 1307674368000.0, sum);
  sum = term(5, 1 / 47900160.0, sum);
  sum = term(4, -1 / 1209600.0, sum);
  sum = term(3, 1 / 30240.0, sum);
  sum = term(2, -1 / 720.0, sum);
  return s / w * term(1, 1 / 12.0, sum);
}

NDOPS_HOST_DEVICE inline double digamma(double x) {
  if (x == 0) return -1 / x;
  double sum = 0;
  if (x < 0) {
    const double fraction = x - std::rint(x);
    if (fraction == 0) return NAN;
    sum = -std::numbers::pi / std::tan(std::numbers::pi * fraction);
    x = 1 - x;
  }
  while (x < 10) sum -= 1 / x++;
  return sum + std::log(x) - (0.5 + bernoulli_series(1, x)) / x;
}

/// For s > 1 and q > 0.
NDOPS_HOST_DEVICE inline double zeta_of_positive(double s, double q) {
  constexpr int kDirectTerms = 12;
  double sum = 0;
  for (int k = 0; k < kDirectTerms; ++k) sum += std::pow(q + k, -s);
  const double w = q + kDirectTerms;
  const double power = std::pow(w, -s);
  sum += std::pow(w, 1 - s) / (s - 1);
  return power == 0 ? sum : sum + power * (0.5 + bernoulli_series(s, w));
}

NDOPS_HOST_DEVICE inline double zeta(double s, double q) {
  if (!(s >= 1) || std::isnan(q)) return NAN;
  if (s == 1) return INFINITY;
  if (q > 0) return zeta_of_positive(s, q);
  const double fraction = q - std::floor(q);
  if (fraction == 0) return INFINITY;
  if (s != std::floor(s)) return NAN;
  const double below_zero = zeta_of_positive(s, std::ceil(q) - q) - zeta_of_positive(s, 1 - q);
  return zeta_of_positive(s, fraction) + (std::fmod(s, 2.0) == 0 ? below_zero : -below_zero);
}

NDOPS_HOST_DEVICE inline double polygamma(double n, double x) {
  if (n < 0 || n != std::floor(n)) return NAN;
  if (n == 0) return digamma(x);
  return (std::fmod(n, 2.0) == 0 ? -1 : 1) * std::tgamma(n + 1) * zeta(n + 1, x);
}

struct FractionTerm {
  double numerator;
  double denominator;
};

/// first + a1 / (b1 + a2 / (b2 + ...)) by Lentz's method, where term(k) is {ak, bk}.
template <class Term>
NDOPS_HOST_DEVICE double continued_fraction(double first, const Term& term) {
  const auto nonzero = [](double value) { return std::fabs(value) < 1e-300 ? 1e-300 : value; };
  double value = nonzero(first);
  double upper = value;
  double lower = 0;
  for (int k = 1; k <= kMostTerms; ++k) {
    const FractionTerm next = term(k);
    upper = nonzero(next.denominator + next.numerator / upper);
    lower = 1 / nonzero(next.denominator + next.numerator * lower);
    value *= upper * lower;
    if (!(std::fabs(upper * lower - 1) > 4 * kEpsilon)) return value;
  }
  return NAN;
}

/// Rounding may lift a share of nearly all above 1.
NDOPS_HOST_DEVICE inline double at_most_one(double share) {
  return share > 1 ? 1 : share;
}

/// The share of the integral for gamma(a) that lies below x, or else above it.
NDOPS_HOST_DEVICE inline double gamma_share(double a, double x, bool above) {
  if (!(a > 0 && x >= 0)) return NAN;
  if (x == 0) return above ? 1 : 0;
  if (x == INFINITY && a < INFINITY) return above ? 0 : 1;
  if (a > 1e6) {
    // The cube root of such a variable is normal to within 1e-8 (Wilson and Hilferty).
    const double z = (std::cbrt(x / a) - 1 + 1 / (9 * a)) * std::sqrt(4.5 * a);
    return std::erfc(above ? z : -z) / 2;
  }
  const double scale = std::exp(a * std::log(x) - x - log_gamma(a));
  if (x < a + 1) {
    double term = 1 / a;
    double sum = term;
    for (int k = 1; k <= kMostTerms && term > sum * kEpsilon; ++k) sum += term *= x / (a + k);
    const double share = at_most_one(scale * sum);
    return above ? 1 - share : share;
  }
  const double tail = scale / continued_fraction(x + 1 - a, [&](int k) {
                        return FractionTerm{k * (a - k), x + 2 * k + 1 - a};
                      });
  return above ? tail : 1 - tail;
}

NDOPS_HOST_DEVICE inline double beta_share(double a, double b, double x) {
  if (!(a > 0 && b > 0 && x >= 0 && x <= 1)) return NAN;
  if (x == 0 || x == 1) return x;
  const double scale = std::exp(a * std::log(x) + b * std::log1p(-x) + log_gamma(a + b) -
                                log_gamma(a) - log_gamma(b));
  // The fraction converges quickly on the near side of the mean.
  const bool mirrored = x > (a + 1) / (a + b + 2);
  const double p = mirrored ? b : a;
  const double q = mirrored ? a : b;
  const double t = mirrored ? 1 - x : x;
  const double share = scale / p / continued_fraction(1, [&](int k) {
                         const int m = k / 2;
                         const double top = k % 2 == 0 ? m * (q - m) : -(p + m) * (p + q + m);
                         return FractionTerm{top * t / ((p + k - 1) * (p + k)), 1};
                       });
  return mirrored ? 1 - at_most_one(share) : at_most_one(share);
}

}  // namespace special

template <int Arity>
struct SpecialFunctor : Functor<Arity, kFloats, kNone> {
  static constexpr bool kInFloat64 = true;
};

struct Lgamma : SpecialFunctor<1> {
  NDOPS_HOST_DEVICE double operator()(double x) const { return special::log_gamma(x); }
};

struct Digamma : SpecialFunctor<1> {
  NDOPS_HOST_DEVICE double operator()(double x) const { return special::digamma(x); }
};

struct Polygamma : SpecialFunctor<2> {
  NDOPS_HOST_DEVICE double operator()(double n, double x) const { return special::polygamma(n, x); }
};

struct Zeta : SpecialFunctor<2> {
  NDOPS_HOST_DEVICE double operator()(double s, double q) const { return special::zeta(s, q); }
};

struct Igamma : SpecialFunctor<2> {
  NDOPS_HOST_DEVICE double operator()(double a, double x) const {
    return special::gamma_share(a, x, false);
  }
};

struct Igammac : SpecialFunctor<2> {
  NDOPS_HOST_DEVICE double operator()(double a, double x) const {
    return special::gamma_share(a, x, true);
  }
};

struct Betainc : SpecialFunctor<3> {
  NDOPS_HOST_DEVICE double operator()(double a, double b, double x) const {
    return special::beta_share(a, b, x);
  }
};

}  // namespace ndops::functors
