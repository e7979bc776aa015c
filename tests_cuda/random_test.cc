#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

TEST(RandomOps, GiveTheBitsOfTheCpu) {
  const Attribute seed{"seed", -5};
  for (const DType dtype : {DType::float16, DType::float32, DType::float64}) {
    const Attributes attributes{seed, {"shape", 3001}, {"dtype", dtype}};
    for (const char* op : {"random_uniform", "random_normal", "random_truncated_normal",
                           "random_exponential", "random_bernoulli"}) {
      EXPECT_TRUE(agrees_with_cpu(op, {}, attributes)) << op;
    }
    for (const char* op : {"random_gamma", "random_poisson"}) {
      EXPECT_TRUE(agrees_with_cpu(op, {Tensor::of<double>({0.2, 3, 50, 1e12})}, attributes)) << op;
    }
  }
  const Tensor x = Random(1).tensor(DType::float32, {301, 7});
  EXPECT_TRUE(agrees_with_cpu("random_multinomial", {x}, {seed, {"samples", 3}}));
  EXPECT_TRUE(agrees_with_cpu("random_shuffle", {x}, {seed}));
  EXPECT_TRUE(agrees_with_cpu("dropout", {x}, {seed, {"keep_probability", 0.7}}));
}

}  // namespace
}  // namespace ndops::test
