// float32 kernels for the functors that call the C library, which no compiler vectorises.

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <numbers>
#include <utility>

#include "core/functors.h"
#include "helpers/elementwise/kernels.h"
#include "helpers/prefetch.h"

#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "blas/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace vm = blas::HWY_NAMESPACE::vector_math;
namespace f = functors;

using D = hn::ScalableTag<float>;
using V = hn::Vec<D>;
using M = hn::Mask<D>;
constexpr D kD;
constexpr int64_t kFloatLanes = hn::MaxLanes(kD);

V lanes_of(double value) {
  return hn::Set(kD, static_cast<float>(value));
}

M is_between(V x, float low, float high) {
  return hn::And(hn::Ge(x, lanes_of(low)), hn::Le(x, lanes_of(high)));
}

/// The result of a formula that holds only in the `valid` lanes. The functor does the others.
struct Partly {
  V result;
  M valid;
};

/// For finite x > -1. What rounding drops from 1 + x comes back to first order.
V log1p(V x) {
  const V sum = hn::Add(x, lanes_of(1));
  return hn::Add(vm::log(kD, sum), hn::Div(hn::Sub(x, hn::Sub(sum, lanes_of(1))), sum));
}

V relu(V x) {
  return vm::at_least(kD, x, 0);
}

V softplus(V x) {
  return hn::Add(relu(x), log1p(vm::exp_nonpositive(kD, hn::Neg(hn::Abs(x)))));
}

V elu(V x, double alpha) {
  return hn::MulAdd(vm::expm1(kD, vm::at_most(kD, x, 0)), lanes_of(alpha), relu(x));
}

/// Beyond this, Highway's reduction of an angle loses digits near the zeros.
constexpr float kGreatestAngle = 100;

// clang-format off
V evaluate(f::Exp /*op*/, V x) { return vm::exp(kD, x); }
V evaluate(f::Log /*op*/, V x) { return vm::log(kD, x); }
V evaluate(f::Tanh /*op*/, V x) { return vm::tanh(kD, x); }
V evaluate(f::Erf /*op*/, V x) { return vm::erf(kD, x); }
V evaluate(f::Sigmoid /*op*/, V x) { return vm::sigmoid(kD, x); }
V evaluate(f::Silu /*op*/, V x) { return vm::silu(kD, x); }
V evaluate(f::Gelu /*op*/, V x) { return vm::gelu(kD, x); }
V evaluate(f::GeluTanh /*op*/, V x) { return vm::gelu_tanh(kD, x); }
V evaluate(f::Softplus /*op*/, V x) { return softplus(x); }
V evaluate(f::LogSigmoid /*op*/, V x) { return hn::Neg(softplus(hn::Neg(x))); }
V evaluate(f::RectifiedTanh /*op*/, V x) { return vm::tanh(kD, relu(x)); }
V evaluate(f::Elu op, V x) { return elu(x, op.alpha); }
V evaluate(f::Selu op, V x) { return hn::Mul(elu(x, op.alpha), lanes_of(op.beta)); }

Partly evaluate(f::Expm1 /*op*/, V x) { return {vm::expm1(kD, x), hn::Le(x, lanes_of(88))}; }
Partly evaluate(f::Log1p /*op*/, V x) { return {log1p(x), is_between(x, -0.9999F, 1e30F)}; }
Partly evaluate(f::Asin /*op*/, V x) { return {hn::Asin(kD, x), is_between(x, -1, 1)}; }
Partly evaluate(f::Acos /*op*/, V x) { return {hn::Acos(kD, x), is_between(x, -1, 1)}; }
Partly evaluate(f::Atan /*op*/, V x) { return {hn::Atan(kD, x), is_between(x, -1e30F, 1e30F)}; }
// clang-format on

Partly evaluate(f::Sin /*op*/, V x) {
  return {hn::Sin(kD, x), is_between(x, -kGreatestAngle, kGreatestAngle)};
}

Partly evaluate(f::Cos /*op*/, V x) {
  return {hn::Cos(kD, x), is_between(x, -kGreatestAngle, kGreatestAngle)};
}

Partly evaluate(f::Tan /*op*/, V x) {
  return {hn::Div(hn::Sin(kD, x), hn::Cos(kD, x)), is_between(x, -kGreatestAngle, kGreatestAngle)};
}

Partly evaluate(f::Atan2 /*op*/, V y, V x) {
  const V slope = hn::Div(y, x);
  const V half_turn = hn::CopySignToAbs(lanes_of(std::numbers::pi), y);
  const V angle = hn::Atan(kD, slope);
  return {hn::IfThenElse(hn::Lt(x, lanes_of(0)), hn::Add(angle, half_turn), angle),
          hn::And(is_between(slope, -1e30F, 1e30F), is_between(x, -FLT_MAX, FLT_MAX))};
}

Partly evaluate(f::Sinh /*op*/, V x) {
  const V e = vm::expm1(kD, hn::Abs(x));
  const V twice = hn::Add(e, hn::Div(e, hn::Add(e, lanes_of(1))));
  return {hn::CopySignToAbs(hn::Mul(twice, lanes_of(0.5)), x), is_between(x, -88, 88)};
}

Partly evaluate(f::Cosh /*op*/, V x) {
  const V e = vm::exp(kD, hn::Abs(x));
  return {hn::MulAdd(e, lanes_of(0.5), hn::Div(lanes_of(0.5), e)), is_between(x, -80, 80)};
}

Partly evaluate(f::Asinh /*op*/, V x) {
  const V square = hn::Mul(x, x);
  const V root_less_one =
      hn::Div(square, hn::Add(hn::Sqrt(hn::Add(square, lanes_of(1))), lanes_of(1)));
  return {hn::CopySignToAbs(log1p(hn::Add(hn::Abs(x), root_less_one)), x),
          is_between(x, -1e18F, 1e18F)};
}

Partly evaluate(f::Acosh /*op*/, V x) {
  const V excess = hn::Sub(x, lanes_of(1));
  return {log1p(hn::Add(excess, hn::Sqrt(hn::Mul(excess, hn::Add(x, lanes_of(1)))))),
          is_between(x, 1, 1e18F)};
}

Partly evaluate(f::Atanh /*op*/, V x) {
  const V a = hn::Abs(x);
  const V twice = log1p(hn::Div(hn::Add(a, a), hn::Sub(lanes_of(1), a)));
  return {hn::CopySignToAbs(hn::Mul(twice, lanes_of(0.5)), x), hn::Lt(a, lanes_of(1))};
}

Partly evaluate(f::Celu op, V x) {
  const V exponent = hn::Div(vm::at_most(kD, x, 0), lanes_of(op.alpha));
  return {hn::MulAdd(vm::expm1(kD, exponent), lanes_of(op.alpha), relu(x)),
          hn::Le(exponent, lanes_of(88))};
}

Partly evaluate(f::Mish /*op*/, V x) {
  // tanh(log(1 + e)) is n / (n + 2), with n = e (e + 2).
  const V e = vm::exp(kD, vm::at_most(kD, x, 20));
  const V n = hn::Mul(e, hn::Add(e, lanes_of(2)));
  return {hn::Mul(x, hn::Div(n, hn::Add(n, lanes_of(2)))), hn::Ge(x, lanes_of(-FLT_MAX))};
}

V evaluate(f::Xlogy /*op*/, V x, V y) {
  return hn::IfThenZeroElse(hn::Eq(x, lanes_of(0)), hn::Mul(x, vm::log(kD, y)));
}

#if HWY_TARGET != HWY_SCALAR && HWY_HAVE_FLOAT64
/// exp(y log x) in float64, since the exponential magnifies the logarithm's error up to 88 times.
Partly evaluate(f::Pow /*op*/, V x, V y) {
  const hn::Half<D> half;
  const hn::Repartition<double, D> wide;
  const auto raise = [&](auto base, auto exponent) HWY_ATTR {
    const auto product =
        hn::Mul(hn::PromoteTo(wide, exponent), hn::Log(wide, hn::PromoteTo(wide, base)));
    return hn::DemoteTo(
        half, hn::Exp(wide, hn::Clamp(product, hn::Set(wide, -200.0), hn::Set(wide, 200.0))));
  };
  return {hn::Combine(kD, raise(hn::UpperHalf(half, x), hn::UpperHalf(half, y)),
                      raise(hn::LowerHalf(half, x), hn::LowerHalf(half, y))),
          hn::And(is_between(x, FLT_MIN, FLT_MAX), is_between(y, -FLT_MAX, FLT_MAX))};
}
#endif

template <class F, class... Vs>
void store_results(const F& functor, float* out, Vs... arguments) {
  const auto value = evaluate(functor, arguments...);
  if constexpr (std::is_same_v<decltype(value), const V>) {
    hn::StoreU(value, kD, out);
  } else {
    hn::StoreU(value.result, kD, out);
    if (HWY_LIKELY(hn::AllTrue(kD, value.valid))) return;
    using Lanes = std::array<float, kFloatLanes>;
    const auto valid = std::bit_cast<Lanes>(hn::IfThenElseZero(value.valid, lanes_of(1)));
    for (int64_t lane = 0; lane < kFloatLanes; ++lane) {
      if (valid[lane] == 0) out[lane] = functor(std::bit_cast<Lanes>(arguments)[lane]...);
    }
  }
}

template <class F, size_t... Ks>
HWY_FLATTEN HWY_NOINLINE void map_vectors(F functor, std::array<const float*, F::kArity> in,
                                          float* out, int64_t count) {
  for (int64_t i = 0; i < count; i += kFloatLanes) {
    // The arithmetic fills the processor's window, so it would not look ahead by itself.
    (prefetch<64>(in[Ks] + i), ...);
    prefetch<64>(out + i);
    store_results(functor, out + i, hn::LoadU(kD, in[Ks] + i)...);
  }
}

/// The last elements take the same code in a padded vector, so a result is the same anywhere.
template <class F, size_t... Ks>
bool map_in_vectors(const f::Parameters& parameters, const void* const* inputs, void* output,
                    int64_t count) {
  const F functor = f::with_parameters<F>(parameters);
  auto* const out = static_cast<float*>(output);
  const int64_t whole = count / kFloatLanes * kFloatLanes;
  map_vectors<F, Ks...>(functor, {static_cast<const float*>(inputs[Ks])...}, out, whole);
  if (whole == count) return true;
  std::array<std::array<float, kFloatLanes>, F::kArity> rest;
  for (int k = 0; k < F::kArity; ++k) {
    const auto* const in = static_cast<const float*>(inputs[k]);
    rest[k].fill(in[whole]);
    std::copy(in + whole, in + count, rest[k].begin());
  }
  map_vectors<F, Ks...>(functor, {rest[Ks].data()...}, rest[0].data(), kFloatLanes);
  std::copy_n(rest[0].begin(), count - whole, out + whole);
  return true;
}

template <class F>
constexpr MapKernel vector_kernel_of() {
  if constexpr (requires(V x) { evaluate(F{}, x); }) {
    return map_in_vectors<F, 0>;
  } else if constexpr (requires(V x) { evaluate(F{}, x, x); }) {
    return map_in_vectors<F, 0, 1>;
  } else {
    return nullptr;
  }
}

template <class... Fs>
constexpr std::array<MapKernel, sizeof...(Fs)> make_vector_table(std::tuple<Fs...>* /*functors*/) {
  return {vector_kernel_of<Fs>()...};
}

MapKernel find_vector_kernel([[maybe_unused]] int functor) {
  // One at a time, the C library is as fast. Highway's emulated vectors also lose infinities.
  if constexpr (HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128) return nullptr;
  static constexpr auto kTable = make_vector_table(static_cast<f::All*>(nullptr));
  return kTable[functor];
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(find_vector_kernel);

MapKernel vector_kernel(int functor) {
  return HWY_DYNAMIC_DISPATCH(find_vector_kernel)(functor);
}

}  // namespace ndops::cpu
#endif
