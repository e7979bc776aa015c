#include <cmath>

#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

/// Their softmax is [[1/4, 3/4], [1/2, 1/2]].
Tensor logits() {
  return Tensor::of<double>({0, std::log(3), 7, 7}, {2, 2});
}

}  // namespace

OP_CASES(l2_loss) {
  return {{{Tensor::of<float>({3, -4})}, {}, {Tensor::scalar(12.5F)}}};
}
OP_CASES(softmax_cross_entropy) {
  return {{{logits(), Tensor::of<double>({0.5, 0.5})},
           {},
           {Tensor::of<double>({-std::log(3.0 / 16) / 2, std::log(2)})},
           1e-14}};
}
OP_CASES(sparse_softmax_cross_entropy) {
  return {{{Tensor::of<int32_t>({0, 1}), logits()},
           {},
           {Tensor::of<double>({std::log(4), std::log(2)})},
           1e-14}};
}
OP_CASES(nll_loss) {
  const Tensor scores = Tensor::of<float>({-1, -2, -3, -4, -5, -6}, {3, 2});
  const Tensor labels = Tensor::of<int64_t>({1, -100, 0});
  const Tensor weights = Tensor::of<float>({3, 1});
  return {{{scores, labels}, {}, {Tensor::scalar(3.5F)}},
          {{scores, labels, weights}, {}, {Tensor::scalar(4.25F)}},
          {{scores, labels, weights}, {{"reduction", "none"}}, {Tensor::of<float>({2, 0, 15})}}};
}

}  // namespace ndops::test
