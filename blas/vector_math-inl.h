// Functions of float32 vectors, for elementwise kernels, softmax and epilogues. Included once a
// SIMD target. tools/fit_vector_math.py derives the coefficients.
//
// Each takes a Highway tag and a vector, and is within its stated error on every target. NaN gives
// NaN and an infinity gives the limit. Denormals cost a processor over a hundred cycles, so none
// arises from a normal argument unless the result is one, and exponentials flush to 0 instead.

#if defined(NDOPS_VECTOR_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NDOPS_VECTOR_MATH_INL_H
#undef NDOPS_VECTOR_MATH_INL_H
#else
#define NDOPS_VECTOR_MATH_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace ndops::blas::HWY_NAMESPACE::vector_math {

namespace hn = hwy::HWY_NAMESPACE;

/// min(x, limit) that keeps a NaN in x.
template <class D, class V>
HWY_INLINE V at_most(D d, V x, float limit) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  return hn::Min(hn::Set(d, limit), x);  // The instruction gives its second operand if unordered.
#else
  return hn::IfThenElse(hn::Gt(x, hn::Set(d, limit)), hn::Set(d, limit), x);
#endif
}

/// max(x, limit) that keeps a NaN in x.
template <class D, class V>
HWY_INLINE V at_least(D d, V x, float limit) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  return hn::Max(hn::Set(d, limit), x);
#else
  return hn::IfThenElse(hn::Lt(x, hn::Set(d, limit)), hn::Set(d, limit), x);
#endif
}

namespace detail {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
/// ln 2 in two parts, the first so short that its product with an exponent is exact.
inline constexpr float kLn2High = 0.693359375F;
inline constexpr float kLn2Low = -2.12194440e-4F;
/// Adding this rounds a small float to an integer, and leaves that plus 127 in the lowest bits.
inline constexpr float kRounder = 0x1.8p23F + 127;
/// The least x whose exp(x) is normal, and the greatest whose exp(x) is finite.
inline constexpr float kLeastExponent = -87.33654F;
inline constexpr float kGreatestExponent = 88.72283F;

/// The coefficients come lowest power first.
template <class D, class V, class... Higher>
HWY_INLINE V polynomial(D d, [[maybe_unused]] V x, float constant, Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return hn::Set(d, constant);
  } else {
    return hn::MulAdd(polynomial(d, x, higher...), x, hn::Set(d, constant));
  }
}

/// 2^n, given n + kRounder, for n from -126 to 127.
template <class D, class V>
HWY_INLINE V power_of_two(D d, V rounded) {
  return hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<D>(), rounded)));
}

/// Splits x into n ln 2 + r with |r| <= ln 2 / 2. Returns r, and n + kRounder in `rounded`.
template <class D, class V>
HWY_INLINE V reduce_exponent(D d, V x, V& rounded) {
  rounded = hn::MulAdd(x, hn::Set(d, 1.44269504F), hn::Set(d, kRounder));
  const V n = hn::Sub(rounded, hn::Set(d, kRounder));
  return hn::NegMulAdd(n, hn::Set(d, kLn2Low), hn::NegMulAdd(n, hn::Set(d, kLn2High), x));
}

template <class D, class V>
HWY_INLINE V exp_reduced(D d, V r) {
  return polynomial(d, r, 1.0F, 0.9999997F, 0.4999915F, 0.16667636F, 0.04189793F, 0.008290314F);
}

/// exp(x) for x from kLeastExponent to 88.
template <class D, class V>
HWY_INLINE V exp_in_range(D d, V x) {
  V rounded;
  const V r = reduce_exponent(d, x, rounded);
  return hn::Mul(exp_reduced(d, r), power_of_two(d, rounded));
}

/// factor * sigmoid(-z), with 0 for any factor once the sigmoid is below the normal floats.
template <class D, class V>
HWY_INLINE V over_one_plus_exp(D d, V factor, V z) {
  const V power = exp_in_range(d, at_most(d, at_least(d, z, -20), -kLeastExponent));
  return hn::Div(hn::IfThenZeroElse(hn::Gt(z, hn::Set(d, -kLeastExponent)), factor),
                 hn::Add(power, hn::Set(d, 1.0F)));
}

/// The square of a magnitude, for a series in which one too small to square makes no difference.
template <class D, class V>
HWY_INLINE V series_square(D d, V magnitude) {
  const V raised = hn::Max(magnitude, hn::Set(d, 0x1p-30F));
  return hn::Mul(raised, raised);
}

/// log(x / 2^halvings) for a positive normal x.
template <class D, class V>
HWY_INLINE V log_normal(D d, V x, V halvings) {
  // x = 2^n (1 + f), with 1 + f from sqrt(1/2) to sqrt(2).
  const hn::RebindToSigned<D> integers;
  const auto bits = hn::BitCast(integers, x);
  const auto exponent = hn::ShiftRight<23>(hn::Sub(bits, hn::Set(integers, 0x3f3504f3)));
  const V f = hn::Sub(hn::BitCast(d, hn::Sub(bits, hn::ShiftLeft<23>(exponent))), hn::Set(d, 1.0F));
  const V n = hn::Sub(hn::ConvertTo(d, exponent), halvings);
  const V series = polynomial(d, f, -0.4999999F, 0.3333395F, -0.25001755F, 0.19962072F,
                              -0.16570508F, 0.14917974F, -0.14307518F, 0.087348364F);
  return hn::MulAdd(n, hn::Set(d, 0.69314718F), hn::MulAdd(hn::Mul(f, f), series, f));
}

}  // namespace detail

/// 3 ulp; 0 where the result would be denormal.
template <class D, class V>
HWY_INLINE V exp(D d, V x) {
  // The power joins the exponent's bits, as 2^128 is no float. Lanes out of range are replaced.
  const hn::RebindToUnsigned<D> bits;
  V rounded;
  const V fraction = detail::exp_reduced(d, detail::reduce_exponent(d, x, rounded));
  const auto n = hn::Sub(hn::BitCast(bits, rounded), hn::Set(bits, 127U));
  const V result = hn::BitCast(d, hn::Add(hn::BitCast(bits, fraction), hn::ShiftLeft<23>(n)));
  return hn::IfThenElse(hn::Le(x, hn::Set(d, detail::kGreatestExponent)),
                        hn::IfThenZeroElse(hn::Lt(x, hn::Set(d, detail::kLeastExponent)), result),
                        hn::Add(x, hn::Set(d, detail::kInfinity)));
}

/// The same as exp() in fewer instructions, for x <= 0 or NaN, as in softmax.
template <class D, class V>
HWY_INLINE V exp_nonpositive(D d, V x) {
  const auto vanishes = hn::Lt(x, hn::Set(d, detail::kLeastExponent));
  return hn::IfThenZeroElse(vanishes, detail::exp_in_range(d, hn::IfThenZeroElse(vanishes, x)));
}

/// exp(x) - 1 for x <= 88 or NaN: 3 ulp.
template <class D, class V>
HWY_INLINE V expm1(D d, V x) {
  V rounded;
  const V r = detail::reduce_exponent(d, at_least(d, x, -20), rounded);
  const V series = detail::polynomial(d, r, 1.0F, 0.49999997F, 0.16666543F, 0.0416672F,
                                      0.008366514F, 0.0013882522F);
  const V power = detail::power_of_two(d, rounded);
  return hn::MulAdd(hn::Mul(r, series), power, hn::Sub(power, hn::Set(d, 1.0F)));
}

/// 2 ulp, for denormals too.
template <class D, class V>
HWY_INLINE V log(D d, V x) {
  const V infinity = hn::Set(d, detail::kInfinity);
  const auto is_normal =
      hn::And(hn::Ge(x, hn::Set(d, std::numeric_limits<float>::min())), hn::Lt(x, infinity));
  if (HWY_LIKELY(hn::AllTrue(d, is_normal))) return detail::log_normal(d, x, hn::Zero(d));

  // A denormal's bits, read as an integer, are its value times 2^149.
  const V scaled = hn::ConvertTo(d, hn::BitCast(hn::RebindToSigned<D>(), hn::Abs(x)));
  V result = detail::log_normal(d, hn::IfThenElse(is_normal, x, scaled),
                                hn::IfThenZeroElse(is_normal, hn::Set(d, 149.0F)));
  result = hn::IfThenElse(hn::Eq(x, hn::Zero(d)), hn::Neg(infinity), result);
  result = hn::IfThenElse(hn::Eq(x, infinity), infinity, result);
  return hn::IfThenElse(hn::Ge(x, hn::Zero(d)), result,
                        hn::Set(d, std::numeric_limits<float>::quiet_NaN()));
}

/// 8 ulp, and never beyond 1.
template <class D, class V>
HWY_INLINE V tanh(D d, V x) {
  const V a = at_most(d, hn::Abs(x), 10);  // Past the fitted range the quotient rises above 1.
  const V s = detail::series_square(d, at_most(d, a, 9));
  const V p =
      detail::polynomial(d, s, 1.0F, 0.13383967F, 0.0034989803F, 2.0661002e-05F, 1.3419469e-08F);
  const V q =
      detail::polynomial(d, s, 1.0F, 0.4671729F, 0.025890147F, 0.00032910125F, 7.804583e-07F);
  return hn::CopySignToAbs(at_most(d, hn::Div(hn::Mul(a, p), q), 1), x);
}

/// 8 ulp, and never beyond 1.
template <class D, class V>
HWY_INLINE V erf(D d, V x) {
  const V a = at_most(d, hn::Abs(x), 5);  // As in tanh().
  const V s = detail::series_square(d, at_most(d, a, 4));
  const V p = detail::polynomial(d, s, 1.1283791F, 0.19354358F, 0.053101502F, 0.003883266F,
                                 0.00028456183F, 1.986765e-06F);
  const V q = detail::polynomial(d, s, 1.0F, 0.5048561F, 0.115349345F, 0.015207098F, 0.0011855478F,
                                 3.741978e-05F);
  return hn::CopySignToAbs(at_most(d, hn::Div(hn::Mul(a, p), q), 1), x);
}

/// 1 / (1 + exp(-x)): 4 ulp; 0 where the result would be denormal.
template <class D, class V>
HWY_INLINE V sigmoid(D d, V x) {
  return detail::over_one_plus_exp(d, hn::Set(d, 1.0F), hn::Neg(x));
}

/// x sigmoid(x): 5 ulp; 0 where the sigmoid is.
template <class D, class V>
HWY_INLINE V silu(D d, V x) {
  return detail::over_one_plus_exp(d, x, hn::Neg(x));
}

/// x (1 + erf(x / sqrt 2)) / 2: 10 ulp for x > -0.5, and within 4e-7 below, where it fades to 0.
template <class D, class V>
HWY_INLINE V gelu(D d, V x) {
  // It equals max(x, 0) - |x| P(N > |x|), and that tail's logarithm is nearly a parabola.
  const V magnitude = hn::Abs(x);
  const V a = hn::IfThenZeroElse(hn::Gt(magnitude, hn::Set(d, 6.0F)), magnitude);
  const V exponent = detail::polynomial(d, a, -1.0F, -1.1511184F, -0.45906967F, -0.052961253F,
                                        0.0077611296F, -0.00066470006F, 2.045958e-05F);
  const V rounded = hn::Add(exponent, hn::Set(d, detail::kRounder));
  const V f = hn::Sub(exponent, hn::Sub(rounded, hn::Set(d, detail::kRounder)));
  const V tail = hn::Mul(detail::polynomial(d, f, 1.0F, 0.693147F, 0.24022242F, 0.055507336F,
                                            0.009671513F, 0.0013264727F),
                         detail::power_of_two(d, rounded));
  return hn::NegMulAdd(a, tail, hn::Max(x, hn::Zero(d)));
}

/// x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2: 4 ulp for x > -0.5, and 1e-7 below.
template <class D, class V>
HWY_INLINE V gelu_tanh(D d, V x) {
  // (1 + tanh(u)) / 2 is sigmoid(2 u).
  const V slope =
      detail::polynomial(d, detail::series_square(d, hn::Abs(x)), -1.59576912F, -0.0713548163F);
  return detail::over_one_plus_exp(d, x, hn::Mul(x, slope));
}

}  // namespace ndops::blas::HWY_NAMESPACE::vector_math
HWY_AFTER_NAMESPACE();

#endif
