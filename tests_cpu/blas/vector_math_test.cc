#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <vector>

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::blas::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Applies the function at `index` of kClaims to whole vectors.
void evaluate(size_t index, std::vector<float>* values) {
  using D = hn::ScalableTag<float>;
  using V = hn::Vec<D>;
  namespace vm = vector_math;
  for (size_t i = 0; i < values->size(); i += hn::Lanes(D())) {
    const V x = hn::LoadU(D(), values->data() + i);
    const V y = index == 0   ? vm::exp(D(), x)
                : index == 1 ? vm::exp_nonpositive(D(), x)
                : index == 2 ? vm::expm1(D(), x)
                : index == 3 ? vm::log(D(), x)
                : index == 4 ? vm::tanh(D(), x)
                : index == 5 ? vm::erf(D(), x)
                : index == 6 ? vm::sigmoid(D(), x)
                : index == 7 ? vm::silu(D(), x)
                : index == 8 ? vm::gelu(D(), x)
                             : vm::gelu_tanh(D(), x);
    hn::StoreU(y, D(), values->data() + i);
  }
}

}  // namespace
}  // namespace ndops::blas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::blas {

HWY_EXPORT(evaluate);

namespace {

struct Claim {
  const char* name;
  double (*exact)(double);
  double ulps;
  /// Below this argument, the error is at most `absolute` instead.
  double relative_from = -INFINITY;
  double absolute = 0;
  double greatest_argument = INFINITY;
};

double gated(double x, double gate) {
  return gate == 0 ? 0 : x * gate;
}

double logistic(double x) {
  return 1 / (1 + std::exp(-x));
}

const std::array<Claim, 10> kClaims{{
    {"exp", [](double x) { return std::exp(x); }, 3, -87.3365, 2 * FLT_MIN},
    {"exp_nonpositive", [](double x) { return std::exp(x); }, 3, -87.3365, 2 * FLT_MIN, 0},
    {"expm1", [](double x) { return std::expm1(x); }, 3, -INFINITY, 0, 88},
    {"log", [](double x) { return std::log(x); }, 2},
    {"tanh", [](double x) { return std::tanh(x); }, 8},
    {"erf", [](double x) { return std::erf(x); }, 8},
    {"sigmoid", logistic, 4, -87.3365, 2 * FLT_MIN},
    {"silu", [](double x) { return gated(x, logistic(x)); }, 5, -87.3365, 88 * FLT_MIN},
    {"gelu", [](double x) { return gated(x, std::erfc(-x / std::numbers::sqrt2) / 2); }, 10, -0.5,
     4e-7},
    {"gelu_tanh",
     [](double x) {
       return gated(x, logistic(std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
     },
     4, -0.5, 1e-7},
}};

/// The edges of each function's cases, a sweep of all bit patterns and a dense one around 0.
std::vector<float> arguments() {
  std::vector<float> values;
  for (const float edge : {0.0F, 1.0F, 4.0F, 6.0F, 9.0F, 20.0F, 87.33654F, 88.37626F, 88.72283F,
                           FLT_MIN, FLT_MAX, NAN}) {
    for (const float x : {std::nextafter(edge, 0.0F), edge, std::nextafter(edge, INFINITY)}) {
      values.insert(values.end(), {x, -x});
    }
  }
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 65521) {
    values.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  }
  for (int i = -50000; i < 50000; ++i) values.push_back(static_cast<float>(i * 2.1e-4));
  values.resize((values.size() + 63) / 64 * 64);
  return values;
}

bool is_within(const Claim& claim, float x, float got, double exact) {
  const auto rounded = static_cast<float>(exact);
  if (std::isnan(rounded)) return std::isnan(got);
  if (std::isinf(rounded) || std::isinf(x)) return got == rounded;
  const double ulp = std::ldexp(1, std::max(std::ilogb(rounded), -126) - 23);
  return std::abs(got - exact) <= (x < claim.relative_from ? claim.absolute : claim.ulps * ulp);
}

TEST(VectorMath, KeepsItsStatedErrorsOnEveryTarget) {
  const std::vector<float> xs = arguments();
  for (size_t index = 0; index < kClaims.size(); ++index) {
    const Claim& claim = kClaims[index];
    std::vector<double> exact(xs.size());
    std::transform(xs.begin(), xs.end(), exact.begin(), claim.exact);
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      std::vector<float> ys = xs;
      HWY_DYNAMIC_DISPATCH(evaluate)(index, &ys);
      hwy::SetSupportedTargetsForTest(0);
      for (size_t i = 0; i < xs.size(); ++i) {
        if (xs[i] > claim.greatest_argument || is_within(claim, xs[i], ys[i], exact[i])) continue;
        ADD_FAILURE() << claim.name << "(" << xs[i] << ") on " << hwy::TargetName(target) << " is "
                      << ys[i] << ", off by " << ys[i] - exact[i];
        break;
      }
    }
  }
}

}  // namespace
}  // namespace ndops::blas
#endif
