// The numbers are those of TensorFlow's stateless ops for the same key and counter, or follow from
// them by a formula. ops/random/random_test.cc checks the distributions.

#include <algorithm>

#include "tests_cpu/table/waves.h"

namespace ndops::test {
namespace {

Attributes seeded(Attributes attributes = {}) {
  attributes.insert(attributes.end(), {{"seed", 42}, {"counter", IntList{0, 7}}});
  return attributes;
}

const Attribute kFive{"shape", 5};
const Attribute kDouble{"dtype", DType::float64};

const std::vector<double> kWords{1743679276, 3847491788, 1820248629,
                                 1433639123, 3856525632, 1611620758};
const std::vector<double> kFloatFractions{0.8627676963806152, 0.6567625999450684,
                                          0.9905458688735962, 0.9031013250350952,
                                          0.7336807250976562};
const std::vector<double> kDoubleFractions{0.9021424253597159, 0.9243672693206022,
                                           0.8694461586329445, 0.8732768765016898,
                                           0.8116292357541852};
const std::vector<double> kFloatNormals{-0.4527415633201599, -0.3004075288772583,
                                        -0.07882861793041229, 0.11306749284267426,
                                        0.539332389831543};
const std::vector<double> kDoubleNormals{-0.20764251101661857, 0.40354718604348067,
                                         -0.37805809073269625, 0.3699592121764591,
                                         -0.5074662822323086};

template <class Formula>
std::vector<double> mapped(std::vector<double> values, const Formula& formula) {
  std::ranges::transform(values, values.begin(), formula);
  return values;
}

/// The samplers that take a block for each element start with its first number.
std::vector<double> firsts(const std::vector<double>& values) {
  return {values[0], values[2], values[4]};
}

}  // namespace

OP_CASES(random_bits) {
  return {{{}, seeded({{"shape", IntList{2, 3}}}), {tensor_of(DType::uint32, {2, 3}, kWords)}}};
}
OP_CASES(random_uniform) {
  const auto digit = [](double high_word) { return std::floor(10 * high_word / 0x1p32) - 3; };
  return {{{}, seeded({kFive}), {f32({5}, kFloatFractions)}},
          {{i32({1}, {5}), i32({}, {1}), f32({}, {3})},
           seeded({kDouble}),
           {doubles({5}, mapped(kDoubleFractions, [](double u) { return 1 + 2 * u; }))}},
          {{},
           seeded({{"shape", 3}, {"min", -3}, {"max", 7}, {"dtype", DType::int32}}),
           {i32({3}, mapped({kWords[1], kWords[3], kWords[5]}, digit))}}};
}
OP_CASES(random_normal) {
  return {{{}, seeded({kFive}), {f32({5}, kFloatNormals)}, 1e-6},
          {{},
           seeded({kFive, kDouble, {"mean", 1}, {"stddev", 2}}),
           {doubles({5}, mapped(kDoubleNormals, [](double x) { return 1 + 2 * x; }))},
           1e-13}};
}
OP_CASES(random_truncated_normal) {
  return {{{}, seeded({{"shape", 3}, kDouble}), {doubles({3}, firsts(kDoubleNormals))}, 1e-13}};
}
OP_CASES(random_exponential) {
  const auto inverse = [](double u) { return -std::log(u) / 4; };
  return {{{},
           seeded({{"shape", 3}, {"rate", 4}, kDouble}),
           {doubles({3}, mapped(firsts(kDoubleFractions), inverse))},
           1e-13}};
}
OP_CASES(random_bernoulli) {
  return {{{},
           seeded({kFive, {"dtype", DType::boolean}}),
           {flags({5}, mapped(kDoubleFractions, [](double u) { return u < 0.5; }))}}};
}
// So large an alpha leaves a standard deviation of 2e-6.
OP_CASES(random_gamma) {
  return {{{doubles({2}, {4e12, 0}), doubles({}, {1e12})},
           seeded({{"shape", 2}}),
           {f32({2, 2}, {4, NAN, 4, NAN})},
           1e-5}};
}
OP_CASES(random_poisson) {
  // The chances of at most 0, 1, 2, ... for the rate 2.
  const std::vector<double> law{0.135335, 0.406006, 0.676676, 0.857123,
                                0.947347, 0.983436, 0.995466};
  const auto count = [&](double u) { return std::ranges::upper_bound(law, u) - law.begin(); };
  return {{{f32({3}, {2, 2, 2})}, seeded(), {f32({3}, mapped(firsts(kDoubleFractions), count))}},
          {{f32({2}, {0, -1})}, seeded({{"shape", 1}}), {f32({1, 2}, {0, NAN})}}};
}
OP_CASES(random_multinomial) {
  return {{{f32({2, 3}, {0, 90, 0, -INFINITY, -INFINITY, 1})},
           seeded({{"samples", 2}}),
           {i64({2, 2}, {1, 1, 2, 2})}}};
}
OP_CASES(random_shuffle) {
  std::vector<double> order{0, 1, 2};
  std::ranges::sort(order, {}, [](double row) { return kWords.at(2 * row + 1); });
  return {{{i32({3, 1}, {0, 1, 2})}, seeded(), {i32({3, 1}, order)}}};
}
OP_CASES(random_crop) {
  const double first =
      1 + 4 * std::floor(3 * kWords[1] / 0x1p32) + std::floor(3 * kWords[5] / 0x1p32);
  return {
      {{numbered({3, 4})}, seeded({{"size", IntList{1, 2}}}), {i32({1, 2}, {first, first + 1})}}};
}
OP_CASES(dropout) {
  const std::vector<double> row = mapped(kFloatFractions, [](double u) { return u < 0.5 ? 6 : 0; });
  const Tensor x = f32({}, {3}).broadcast_to({2, 5}).clone();
  return {{{x.select(0, 0)}, seeded({{"keep_probability", 0.5}}), {f32({5}, row)}},
          {{x},
           seeded({{"keep_probability", 0.5}, {"noise_shape", 5}}),
           {f32({5}, row).broadcast_to({2, 5}).clone()}}};
}

}  // namespace ndops::test
