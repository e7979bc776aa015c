#include <numbers>

#include "tests_cpu/table/waves.h"

namespace ndops::test {
namespace {

/// Unweighted and unreduced.
std::vector<OpCase> losses(const Tensor& predictions, const Tensor& labels, Attributes attributes,
                           const Tensor& expected) {
  attributes.push_back({"reduction", "none"});
  return {{{predictions, doubles({}, {1}), labels}, attributes, {expected}, kSixDecimals}};
}

}  // namespace

OP_CASES(absolute_difference_loss) {
  const Tensor x = f32({2, 2}, {1, 2, 3, -4});
  const std::vector inputs{x, f32({2, 1}, {0, 4}), i32({}, {1})};
  return {{inputs, {{"reduction", "none"}}, {f32({2, 2}, {0, 0, 8, 20})}},
          {inputs, {{"reduction", "sum"}}, {f32({}, {28})}},
          {inputs, {{"reduction", "weighted_mean"}}, {f32({}, {3.5})}},
          {inputs, {}, {f32({}, {14})}},
          {{x, f32({}, {0}), x}, {}, {f32({}, {0})}}};
}
OP_CASES(mean_squared_error_loss) {
  return losses(f32({2}, {1, 5}), f32({2}, {3, 2}), {}, f32({2}, {4, 9}));
}
OP_CASES(huber_loss) {
  return losses(f32({2}, {1, -5}), f32({}, {0}), {{"delta", 2.0}}, f32({2}, {0.5, 8}));
}
OP_CASES(log_loss) {
  return losses(doubles({2}, {0.25, 0.25}), flags({2}, {1, 0}), {{"epsilon", 0.25}},
                doubles({2}, {std::numbers::ln2, 0}));
}
OP_CASES(hinge_loss) {
  return losses(f32({3}, {2, 0.25, 2}), f32({3}, {1, 1, 0}), {}, f32({3}, {0, 0.75, 3}));
}
OP_CASES(sigmoid_cross_entropy_loss) {
  return losses(doubles({2}, {std::log(3), 1000}), doubles({2}, {1, 0}), {{"label_smoothing", 0.5}},
                doubles({2}, {-0.75 * std::log(0.75) - 0.25 * std::log(0.25), 750}));
}
OP_CASES(softmax_cross_entropy_loss) {
  return losses(doubles({2, 1}, {0, std::log(3)}), doubles({2, 1}, {0, 1}),
                {{"label_smoothing", 0.5}, {"axis", 0}},
                doubles({1}, {-0.75 * std::log(0.75) - 0.25 * std::log(0.25)}));
}
OP_CASES(cosine_distance_loss) {
  return losses(doubles({2, 2}, {0.6, 0.8, 1, 0}), doubles({2}, {0, 1}), {},
                doubles({2, 1}, {0.2, 1}));
}

// The expected values of the rest are what ND4J 1.0.0-M2.1 gives.

OP_CASES(log_poisson_loss) {
  return losses(wave(1, {4}), doubles({4}, {0, 0.5, 1, 3}), {{"full", true}},
                doubles({4}, {NAN, 1.045336, 1.256663, 3.144035}));
}
OP_CASES(mean_pairwise_squared_error_loss) {
  return losses(wave(1, {2, 3}), wave(2, {2, 3}), {}, doubles({2, 1}, {1.569102, 3.234230}));
}
OP_CASES(weighted_cross_entropy_with_logits) {
  return {{{wave(1, {2, 2}), wave(2, {2, 2}), doubles({2}, {2, 3})},
           {},
           {doubles({2, 2}, {0.767443, 1.537924, -1.452356, 1.112004})},
           kSixDecimals}};
}

}  // namespace ndops::test
