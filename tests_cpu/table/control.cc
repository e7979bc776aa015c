#include "tests_cpu/table/op_table.h"

namespace ndops::test {

OP_CASES(assert_true) {
  return {{{Tensor::of<bool>({true, true, true})}, {{"message", "unseen"}}, {Tensor::scalar(true)}},
          {{Tensor::empty(DType::boolean, {0, 2})}, {}, {Tensor::scalar(true)}}};
}

OP_CASES(after) {
  const Tensor x = Tensor::of<float>({1, 2, 3, 4}, {2, 2});
  return {{{x, Tensor::scalar(true), Tensor::of<int64_t>({7, 8})}, {}, {x}}};
}

}  // namespace ndops::test
