#include <cmath>
#include <limits>

#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

Tensor shaped(const std::vector<float>& values, const Shape& shape) {
  return Tensor::of(values, shape);
}

}  // namespace

OP_CASES(softmax) {
  const float log3 = std::log(3.0F);
  return {
      {{shaped({0, log3, 1000, 1000}, {2, 2})}, {}, {shaped({0.25, 0.75, 0.5, 0.5}, {2, 2})}, 1e-6},
      {{shaped({-kInf, -kInf, kNan, 0, -kInf, 0}, {2, 3})},
       {{"axis", 0}},
       {shaped({0, kNan, kNan, 1, kNan, kNan}, {2, 3})}}};
}
OP_CASES(log_softmax) {
  const float log2 = std::log(2.0F);
  return {{{shaped({5, 5, 0, -200}, {2, 2})}, {}, {shaped({-log2, -log2, 0, -200}, {2, 2})}, 1e-6}};
}
OP_CASES(hardmax) {
  const Tensor x = shaped({3, 3, 1, 0, 4, 2}, {2, 3});
  return {{{x}, {}, {shaped({1, 0, 0, 0, 1, 0}, {2, 3})}},
          {{x}, {{"axis", 0}}, {shaped({1, 0, 0, 0, 1, 1}, {2, 3})}}};
}

OP_CASES(layer_norm) {
  const Tensor x = shaped({1, 5, 10, 4}, {2, 2});
  return {{{x, shaped({2, 3}, {2}), shaped({1}, {})},
           {{"epsilon", 0}},
           {shaped({-1, 4, 3, -2}, {2, 2})},
           1e-6},
          {{x, shaped({2, 3}, {2, 1})}, {{"epsilon", 0}}, {shaped({-2, 2, 3, -3}, {2, 2})}, 1e-6},
          {{x}, {{"axis", 0}, {"epsilon", 5.5}}, {shaped({-1, 0, 1.25, -0.25}, {2, 2})}, 1e-6}};
}
OP_CASES(rms_norm) {
  return {{{shaped({1, -7}, {1, 2}), shaped({5, 10}, {2})},
           {{"epsilon", 0}},
           {shaped({1, -14}, {1, 2})},
           2e-6}};
}

OP_CASES(batch_norm) {
  const Tensor x = shaped({1, 5, 10, 4}, {2, 2});
  const Tensor mean = shaped({1, 2}, {2});
  const Tensor variance = shaped({3, 15}, {2});
  return {{{x, mean, variance}, {{"epsilon", 1}}, {shaped({0, 0.75, 4.5, 0.5}, {2, 2})}},
          {{x, mean, variance, shaped({2, -4}, {2}), shaped({1, 0}, {2})},
           {{"epsilon", 1}, {"axis", 0}},
           {shaped({1, 5, -8, -2}, {2, 2})}}};
}
OP_CASES(instance_norm) {
  const Tensor x = shaped({1, 5, 10, 4}, {1, 2, 2});
  return {{{x, shaped({2, 3}, {2}), shaped({1, 0}, {2})},
           {{"epsilon", 0}, {"axis", 1}},
           {shaped({-1, 3, 3, -3}, {1, 2, 2})},
           1e-6},
          {{x}, {{"epsilon", 0}}, {shaped({-1, 1, 1, -1}, {1, 2, 2})}, 1e-6}};
}
OP_CASES(group_norm) {
  return {{{shaped({1, 5, 10, 4}, {1, 4}), shaped({1, 2, 3, 4}, {4})},
           {{"epsilon", 0}, {"groups", 2}},
           {shaped({-1, 2, 3, -4}, {1, 4})},
           1e-6}};
}

OP_CASES(standardize) {
  return {{{shaped({1, 5, 7, 7}, {2, 2})}, {{"axes", 1}}, {shaped({-1, 1, 0, 0}, {2, 2})}}};
}
OP_CASES(lp_normalize) {
  const Tensor x = shaped({3, -4, 0, 0}, {2, 2});
  return {{{x}, {}, {shaped({0.6F, -0.8F, 0, 0}, {2, 2})}},
          {{x}, {{"p", 1}, {"axis", 0}, {"epsilon", 4}}, {shaped({0.75, -1, 0, 0}, {2, 2})}}};
}
OP_CASES(lrn) {
  return {{{shaped({1, 2, 3}, {3})},
           {{"size", 2}, {"alpha", 3}, {"beta", 1}},
           {shaped({1.0F / 16, 2.0F / 40, 3.0F / 28}, {3})},
           1e-7}};
}

OP_CASES(rotary_embedding) {
  // The first pair turns by a right angle, and the second by two.
  const std::vector<Tensor> inputs{shaped({1, 2, 3, 4, 5}, {1, 5}), shaped({0, -1}, {2}),
                                   shaped({1, 0}, {2})};
  return {{inputs, {}, {shaped({-3, -2, 1, -4, 5}, {1, 5})}},
          {inputs, {{"interleaved", true}}, {shaped({-2, 1, -3, -4, 5}, {1, 5})}}};
}

OP_CASES(attention) {
  // The scores are [[0, log 3], [0, 0]].
  const Tensor query = shaped({1, 0, 0, 1}, {2, 2});
  const Tensor key = shaped({0, 0, std::log(3.0F), 0}, {2, 2});
  const Tensor value = shaped({4, 8}, {2, 1});
  const auto result = [](float first, float second) { return shaped({first, second}, {2, 1}); };
  const Tensor hides_first_query = Tensor::of<bool>({false, true}, {2, 1});
  return {{{query, key, value}, {}, {result(7, 6)}, 2e-6},
          {{query, key, value}, {{"scale", 2}}, {result(7.6F, 6)}, 2e-6},
          {{query, key, value}, {{"causal", true}}, {result(4, 6)}, 2e-6},
          {{query, key, value, Tensor(), Tensor::scalar<int64_t>(-1)},
           {{"causal", true}},
           {result(kNan, 4)}},
          {{query, key, value, shaped({-3e38F, -3e38F, -kInf, 0}, {2, 2})}, {}, {result(6, 8)}},
          {{query, key, value, hides_first_query}, {}, {result(kNan, 6)}},
          {{query, key, value, hides_first_query}, {{"zero_masked_rows", true}}, {result(0, 6)}}};
}

}  // namespace ndops::test
