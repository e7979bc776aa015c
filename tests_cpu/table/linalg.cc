#include "tests_cpu/table/op_table.h"

namespace ndops::test {

OP_CASES(matmul) {
  const Tensor a = Tensor::of<float>({1, 2, 3, 4, 5, 6}, {2, 3});
  const Tensor vector = Tensor::of<float>({1, 0, -2});
  return {
      {{a, a}, {{"transpose_b", true}}, {Tensor::of<float>({14, 32, 32, 77}, {2, 2})}},
      {{a, vector}, {}, {Tensor::of<float>({-5, -8})}},
      {{vector, vector}, {}, {Tensor::scalar(5.0F)}},
      {{a.reshape({2, 1, 3}), a.reshape({2, 3, 1})}, {}, {Tensor::of<float>({14, 77}, {2, 1, 1})}}};
}

}  // namespace ndops::test
