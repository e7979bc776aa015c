// The expected values are NumPy's and SciPy's.

#include <cmath>

#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

using Reals = std::vector<double>;

Tensor listed(const Reals& values, DType dtype = DType::float32) {
  return tensor_of(dtype, {std::ssize(values)}, values);
}

std::vector<OpCase> on_samples(const Reals& expected, const Attributes& attributes = {}) {
  return {{{listed({-2.5, -0.5, 0, 0.75, 3})}, attributes, {listed(expected)}, 1e-5}};
}

std::vector<OpCase> on_signed_pairs(const Reals& expected) {
  return {{{listed({7, -7, 2.5, 0, 3}), listed({2, 2, -1, 0, 0})}, {}, {listed(expected)}, 1e-5}};
}

std::vector<OpCase> in_float64(const std::vector<Reals>& arguments, const Reals& expected) {
  OpCase record{{}, {}, {listed(expected, DType::float64)}, 1e-11};
  for (const Reals& values : arguments) record.inputs.push_back(listed(values, DType::float64));
  return {record};
}

std::vector<OpCase> on_nonfinite(const Reals& expected) {
  return {{{listed({1, NAN, INFINITY, -INFINITY})}, {}, {listed(expected, DType::boolean)}}};
}

}  // namespace

// clang-format off
OP_CASES(sign) { return on_samples({-1, -1, 0, 1, 1}); }
OP_CASES(square) { return on_samples({6.25, 0.25, 0, 0.5625, 9}); }
OP_CASES(cube) { return on_samples({-15.625, -0.125, 0, 0.421875, 27}); }
OP_CASES(reciprocal) { return on_samples({-0.4, -2, INFINITY, 1.333333, 0.3333333}); }
OP_CASES(sqrt) { return on_samples({NAN, NAN, 0, 0.8660254, 1.732051}); }
OP_CASES(rsqrt) { return on_samples({NAN, NAN, INFINITY, 1.154701, 0.5773503}); }
OP_CASES(floor) { return on_samples({-3, -1, 0, 0, 3}); }
OP_CASES(ceil) { return on_samples({-2, 0, 0, 1, 3}); }
OP_CASES(trunc) { return on_samples({-2, 0, 0, 0, 3}); }
OP_CASES(round) { return on_samples({-2, 0, 0, 1, 3}); }
OP_CASES(round_half_away) { return on_samples({-3, -1, 0, 1, 3}); }
OP_CASES(exp) { return on_samples({0.082085, 0.6065307, 1, 2.117, 20.08554}); }
OP_CASES(expm1) { return on_samples({-0.917915, -0.3934693, 0, 1.117, 19.08554}); }
OP_CASES(log) { return on_samples({NAN, NAN, -INFINITY, -0.2876821, 1.098612}); }
OP_CASES(log1p) { return on_samples({NAN, -0.6931472, 0, 0.5596158, 1.386294}); }
OP_CASES(sin) { return on_samples({-0.5984721, -0.4794255, 0, 0.6816388, 0.14112}); }
OP_CASES(cos) { return on_samples({-0.8011436, 0.8775826, 1, 0.7316889, -0.9899925}); }
OP_CASES(tan) { return on_samples({0.7470223, -0.5463025, 0, 0.9315965, -0.1425465}); }
OP_CASES(asin) { return on_samples({NAN, -0.5235988, 0, 0.8480621, NAN}); }
OP_CASES(acos) { return on_samples({NAN, 2.094395, 1.570796, 0.7227342, NAN}); }
OP_CASES(atan) { return on_samples({-1.19029, -0.4636476, 0, 0.6435011, 1.249046}); }
OP_CASES(sinh) { return on_samples({-6.050204, -0.5210953, 0, 0.8223167, 10.01787}); }
OP_CASES(cosh) { return on_samples({6.132289, 1.127626, 1, 1.294683, 10.06766}); }
OP_CASES(tanh) { return on_samples({-0.9866143, -0.4621172, 0, 0.635149, 0.9950548}); }
OP_CASES(asinh) { return on_samples({-1.647231, -0.4812118, 0, 0.6931472, 1.818446}); }
OP_CASES(acosh) { return on_samples({NAN, NAN, NAN, NAN, 1.762747}); }
OP_CASES(atanh) { return on_samples({NAN, -0.5493061, 0, 0.9729551, NAN}); }
OP_CASES(erf) { return on_samples({-0.999593, -0.5204999, 0, 0.7111556, 0.9999779}); }
OP_CASES(erfc) { return on_samples({1.999593, 1.5205, 1, 0.2888444, 2.20905e-05}); }
OP_CASES(lgamma) { return on_samples({-0.05624372, 1.265512, INFINITY, 0.203281, 0.6931472}); }
OP_CASES(digamma) { return on_samples({1.103157, 0.03648997, -INFINITY, -1.085861, 0.9227843}); }
OP_CASES(relu) { return on_samples({0, 0, 0, 0.75, 3}); }
OP_CASES(sigmoid) { return on_samples({0.07585818, 0.3775407, 0.5, 0.6791787, 0.9525741}); }
OP_CASES(log_sigmoid) { return on_samples({-2.57889, -0.974077, -0.6931472, -0.386871, -0.04858735}); }
OP_CASES(silu) { return on_samples({-0.1896455, -0.1887703, 0, 0.509384, 2.857722}); }
OP_CASES(hard_swish) { return on_samples({-0.2083333, -0.2083333, 0, 0.46875, 3}); }
OP_CASES(softplus) { return on_samples({0.07888973, 0.474077, 0.6931472, 1.136871, 3.048587}); }
OP_CASES(softsign) { return on_samples({-0.7142857, -0.3333333, 0, 0.4285714, 0.75}); }
OP_CASES(mish) { return on_samples({-0.1968162, -0.2207438, 0, 0.6100183, 2.986535}); }
OP_CASES(hard_tanh) { return on_samples({-1, -0.5, 0, 0.75, 1}); }
OP_CASES(rectified_tanh) { return on_samples({0, 0, 0, 0.635149, 0.9950548}); }
OP_CASES(rational_tanh) { return on_samples({-1.611105, -0.5421788, 0, 0.7825991, 1.658054}); }
OP_CASES(selu) { return on_samples({-1.613786, -0.6917582, 0, 0.7880257, 3.152103}); }
OP_CASES(check_numerics) { return on_samples({-2.5, -0.5, 0, 0.75, 3}); }
OP_CASES(leaky_relu) { return on_samples({-1.25, -0.25, 0, 0.75, 3}, {{"alpha", 0.5}}); }
OP_CASES(thresholded_relu) { return on_samples({0, 0, 0, 0, 3}, {{"threshold", 0.75}}); }
OP_CASES(shrink) { return on_samples({-0.5, 0, 0, -1.25, 1}, {{"bias", 2}}); }
OP_CASES(elu) { return on_samples({-1.83583, -0.7869387, 0, 0.75, 3}, {{"alpha", 2}}); }
OP_CASES(celu) { return on_samples({-1.42699, -0.4423984, 0, 0.75, 3}, {{"alpha", 2}}); }
OP_CASES(hard_sigmoid) { return on_samples({0, 0.375, 0.5, 0.6875, 1}, {{"alpha", 0.25}}); }

OP_CASES(pow) { return on_signed_pairs({49, 49, 0.4, 1, 1}); }
OP_CASES(squared_difference) { return on_signed_pairs({25, 81, 12.25, 0, 9}); }
OP_CASES(divide_no_nan) { return on_signed_pairs({3.5, -3.5, -2.5, 0, 0}); }
OP_CASES(floor_divide) { return on_signed_pairs({3, -4, -3, NAN, INFINITY}); }
OP_CASES(truncate_divide) { return on_signed_pairs({3, -3, -2, NAN, INFINITY}); }
OP_CASES(floor_mod) { return on_signed_pairs({1, 1, -0.5, NAN, NAN}); }
OP_CASES(truncate_mod) { return on_signed_pairs({1, -1, 0.5, NAN, NAN}); }
OP_CASES(reverse_subtract) { return on_signed_pairs({-5, 9, -3.5, 0, -3}); }
OP_CASES(reverse_divide) { return on_signed_pairs({0.2857143, -0.2857143, -0.4, NAN, 0}); }
OP_CASES(reverse_mod) { return on_signed_pairs({2, -5, 1.5, NAN, 0}); }
OP_CASES(atan2) { return on_signed_pairs({1.292497, -1.292497, 1.951303, 0, 1.570796}); }
OP_CASES(xlogy) { return on_signed_pairs({4.85203, -4.85203, NAN, 0, -INFINITY}); }
OP_CASES(prelu) { return on_signed_pairs({7, -14, 2.5, 0, 3}); }

OP_CASES(is_nan) { return on_nonfinite({0, 1, 0, 0}); }
OP_CASES(is_inf) { return on_nonfinite({0, 0, 1, 1}); }
OP_CASES(is_finite) { return on_nonfinite({1, 0, 0, 0}); }
// clang-format on

OP_CASES(polygamma) {
  return in_float64(
      {{0, 1, 2, 5, 3}, {1, 0.5, 30, 2, -1.5}},
      {-0.57721566490153, 4.9348022005447, -0.0011487652037286, 2.0811674381339, 194.59427621919});
}

OP_CASES(zeta) {
  return in_float64({{2, 1.5, 40, 3, 4, 1, 0.5, 2.5}, {1, 100, 0.95, -2.3, -0.5, 1, 1, -0.5}},
                    {1.6449340668482, 0.20050124998177, 7.7813650220221, -34.356896264635,
                     32.234848505667, INFINITY, NAN, NAN});
}

OP_CASES(igamma) {
  return in_float64(
      {{1, 0.1, 5, 300, 2, -1, 2}, {1, 0.01, 9, 290, 0, 1, INFINITY}},
      {0.63212055882856, 0.66262125995448, 0.94503635850489, 0.2861755102943, 0, NAN, 1});
}

OP_CASES(igammac) {
  return in_float64(
      {{1, 0.1, 5, 300, 2, 2}, {1, 0.01, 9, 330, 0, -1}},
      {0.36787944117144, 0.33737874004552, 0.054963641495105, 0.044890223870013, 1, NAN});
}

OP_CASES(betainc) {
  return in_float64({{2, 0.5, 30, 200, 1, 1}, {3, 0.5, 4, 300, 1, 1}, {0.4, 0.9, 0.95, 0.41, 1, 2}},
                    {0.5248, 0.79516723530087, 0.91919050658563, 0.67762816477218, 1, NAN});
}

OP_CASES(gelu) {
  return {
      on_samples({-0.01552416, -0.1542688, 0, 0.5800295, 2.99595})[0],
      on_samples({-0.01508427, -0.154286, 0, 0.5799606, 2.996363}, {{"approximate", "tanh"}})[0]};
}

OP_CASES(relu6) {
  return {{{listed({-1, 2, 7, NAN})}, {}, {listed({0, 2, 6, NAN})}}};
}

OP_CASES(multiply_no_nan) {
  return {{{listed({NAN, INFINITY, 2}), listed({0, 0, 3})}, {}, {listed({0, 0, 6})}}};
}

OP_CASES(crelu) {
  return {{{Tensor::of<float>({1, -2, -3, 4}, {2, 2})},
           {},
           {Tensor::of<float>({1, 0, 0, 2, 0, 4, 3, 0}, {2, 4})}}};
}

OP_CASES(clip) {
  const Tensor x = listed({-3, 0.5, 9, NAN});
  return {{{x}, {{"min", -1}, {"max", 2}}, {listed({-1, 0.5, 2, NAN})}},
          {{x}, {{"min", 3}, {"max", 2}}, {listed({2, 2, 2, NAN})}},
          {{x, listed({0, 1, 2, 3})}, {{"max", 4}}, {listed({0, 1, 4, NAN})}},
          {{x, Tensor(), Tensor::scalar(0.0F)}, {}, {listed({-3, 0, 0, NAN})}},
          {{Tensor::of<int8_t>({-128, 1, 127})},
           {{"min", 1.5}, {"max", 300}},
           {Tensor::of<int8_t>({2, 2, 127})}},
          {{Tensor::of<int8_t>({-128, 1})}, {{"min", 300}}, {Tensor::of<int8_t>({127, 127})}},
          {{Tensor::of<int64_t>({INT64_MIN, INT64_MAX})},
           {},
           {Tensor::of<int64_t>({INT64_MIN, INT64_MAX})}}};
}

OP_CASES(add_n) {
  const Tensor x = listed({1, 2});
  return {{{x}, {}, {x}}, {{x, Tensor::scalar(10.0F), listed({3, 5})}, {}, {listed({14, 17})}}};
}

OP_CASES(mean_n) {
  const Tensor large = listed({60000, 1}, DType::float16);
  return {{{listed({1, 2}), listed({2, 6})}, {}, {listed({1.5, 4})}},
          {{large, large, large}, {}, {large}}};
}

OP_CASES(maximum_n) {
  return {{{listed({1, 9, 1}), listed({2, 2, NAN}), listed({3, 3, 3})}, {}, {listed({3, 9, NAN})}}};
}

OP_CASES(bias_add) {
  const Tensor x = Tensor::of<float>({1, 2, 3, 4}, {2, 2});
  return {{{x, listed({10, 20})}, {}, {Tensor::of<float>({11, 22, 13, 24}, {2, 2})}},
          {{x, listed({10, 20})}, {{"axis", 0}}, {Tensor::of<float>({11, 12, 23, 24}, {2, 2})}}};
}

}  // namespace ndops::test
