#include "tests_cpu/support/reduction_reference.h"
#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

/// Whole numbers, so that sums are exact in any order and extremes are tied.
Tensor whole_numbers(Random& random, DType dtype) {
  const Shape shape = awkward_shape(random, 9000);
  return tensor_of(dtype, shape, values_of(random.tensor(DType::int32, shape, -5, 5)));
}

TEST(Reduce, AgreesWithTheCpu) {
  Random random(1);
  for (int turn = 0; turn < 30; ++turn) {
    const Tensor x = whole_numbers(random, random.pick({DType::float32, DType::int32}));
    const int64_t axis = random.integer(0, x.rank() - 1);
    const Attributes axes{{"axes", random.chance(0.8) ? IntList{axis} : IntList{}}};
    SCOPED_TRACE(turn);
    EXPECT_TRUE(
        agrees_with_cpu(random.pick({"reduce_mean", "reduce_sqnorm", "reduce_min"}), {x}, axes));
    EXPECT_TRUE(agrees_with_cpu("argmax", {x}, {axes[0], {"last", random.chance(0.5)}}));
    EXPECT_TRUE(agrees_with_cpu(
        "cumsum", {x},
        {{"axis", axis}, {"exclusive", random.chance(0.5)}, {"reverse", random.chance(0.5)}}));
  }
}

TEST(Sort, AgreesWithTheCpu) {
  Random random(4);
  for (const Shape& shape : {Shape{300, 5}, Shape{3, 600}, Shape{2, 2100}}) {
    const Tensor x = random.tensor(DType::int32, shape, -40, 40);
    EXPECT_TRUE(agrees_with_cpu("argsort", {x}, {{"descending", true}}));
    EXPECT_TRUE(agrees_with_cpu("unsorted_segment_mean",
                                {random.tensor(DType::float32, {shape[0], shape[1], 2}), x},
                                {{"segments", 50}}));
  }
}

TEST(Sort, TheFirstFewAgreeWithTheCpu) {
  Random random(5);
  for (const int64_t length : {129, 512, 515, 9000}) {
    for (const int64_t k : {1, 10, 64, 65}) {
      const DType dtype = random.pick({DType::float32, DType::float64, DType::int32});
      const Shape shape{3, length};
      const Tensor tied =
          tensor_of(dtype, shape, values_of(random.tensor(DType::int32, shape, -300, 300)));
      EXPECT_TRUE(agrees_with_cpu("top_k", {tied}, {{"k", k}, {"largest", random.chance(0.5)}}))
          << k << " of " << length;
    }
  }
}

TEST(Reduce, LongLinesAgreeWithTheCpu) {
  Random random(6);
  for (const Shape& shape : {Shape{2, 20011, 1}, Shape{1, 4999, 3}}) {
    const Tensor x = random.tensor(DType::int32, shape, -900, 900);
    for (const bool backwards : {false, true}) {
      EXPECT_TRUE(agrees_with_cpu("argmin", {x}, {{"axes", 1}, {"last", backwards}}));
      EXPECT_TRUE(agrees_with_cpu("cumsum", {x}, {{"axis", 1}, {"reverse", backwards}}));
    }
  }
}

TEST(Norm, AgreesWithTheCpu) {
  Random random(2);
  for (int turn = 0; turn < 15; ++turn) {
    const Tensor x = whole_numbers(random, DType::float32);
    const int64_t axis = random.integer(0, x.rank() - 1);
    SCOPED_TRACE(turn);
    EXPECT_TRUE(agrees_with_cpu("reduce_logsumexp", {x}, {{"axes", axis}}, 1e-5));
    EXPECT_TRUE(
        agrees_with_cpu(random.pick({"softmax", "log_softmax"}), {x}, {{"axis", axis}}, 1e-5));
    EXPECT_TRUE(agrees_with_cpu("layer_norm", {x, random.tensor(x.dtype(), {x.dim(-1)})},
                                {{"axis", axis}}, 1e-5));
  }
  const Tensor scale = random.tensor(DType::float32, {6});
  EXPECT_TRUE(agrees_with_cpu("group_norm",
                              {random.tensor(DType::float32, {2, 5, 6, 7}), scale, scale},
                              {{"axis", 2}, {"groups", 3}}, 1e-5));
}

TEST(Attention, AgreesWithTheCpu) {
  Random random(3);
  const Tensor query = random.tensor(DType::float32, {2, 4, 9, 8});
  const Tensor key = random.tensor(DType::float32, {2, 2, 70, 8});
  const Tensor mask = random.tensor(DType::boolean, {2, 1, 1, 70}, 0, 1);
  for (const int64_t offset : {-3, 40}) {
    EXPECT_TRUE(agrees_with_cpu(
        "attention", {query, key, key, mask},
        {{"softcap", 2}, {"causal", true}, {"causal_offset", offset}, {"zero_masked_rows", true}},
        1e-5));
  }
}

}  // namespace
}  // namespace ndops::test
