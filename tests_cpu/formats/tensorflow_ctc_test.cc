#include "tests_cpu/formats/tensorflow_builder.h"

namespace ndops::test::tf {
namespace {

TEST(TensorFlowCtc, GreedyDecodingGivesASparseTensor) {
  // [step, batch, class]. The best classes are 1, 1, 0 and 2, 0, 1, of which 2 is the blank.
  const Tensor scores =
      Tensor::of<float>({0, 1, 0, 0, 0, 2, 0, 3, 0, 4, 0, 0, 5, 0, 0, 0, 6, 0}, {3, 2, 3});
  const Bytes file = input("x") + ints("lengths", {3, 2}, {2}) +
                     node("d CTCGreedyDecoder x lengths", {{"merge_repeated", number(5, 1)}});
  EXPECT_TRUE(gives(file, {{"x", scores}}, "d:0", Tensor::of<int64_t>({0, 0, 0, 1, 1, 0}, {3, 2})));
  EXPECT_TRUE(gives(file, {{"x", scores}}, "d:1", Tensor::of<int64_t>({1, 0, 0})));
  EXPECT_TRUE(gives(file, {{"x", scores}}, "d:2", Tensor::of<int64_t>({2, 2})));
  EXPECT_TRUE(gives(file, {{"x", scores}}, "d:3", Tensor::of<float>({-9, -6}, {2, 1})));
}

}  // namespace
}  // namespace ndops::test::tf
