#include <cstdlib>

#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

TEST(Matmul, AgreesWithTheCpuOnBatchesAndViews) {
  Random random(1);
  const std::vector<DType> dtypes = dtypes_in(kFloats | kIndices);
  for (int turn = 0; turn < 180; ++turn) {
    const auto size = [&] { return random.pick<int64_t>({1, 2, 7, 17, 66}); };
    const int64_t depth = size();
    // Whole numbers, so that sums are exact in any order.
    const auto matrices = [&](int64_t rows, int64_t columns) {
      const Shape shape{random.pick({1, 2}), random.pick({1, 3}), rows, columns};
      return tensor_of(dtypes[turn % dtypes.size()], shape,
                       values_of(random.tensor(DType::int32, shape, -9, 9)));
    };
    const bool transpose_a = random.chance(0.5);
    const bool transpose_b = random.chance(0.5);
    const Tensor a = transpose_a ? matrices(depth, size()) : matrices(size(), depth);
    const Tensor b = transpose_b ? matrices(size(), depth) : matrices(depth, size());
    const int64_t kind = random.integer(0, 4);
    const auto view = [&](const Tensor& whole) {
      if (kind == 0) return scrambled(whole);
      if (kind == 1) return whole.slice(1, whole.dim(1) - 1, whole.dim(1), -1);
      if (kind == 2) return whole.slice(2, 0, 1).broadcast_to(whole.shape());
      if (kind == 3)
        return whole.slice(3, 0, (whole.dim(3) + 1) / 2).slice(2, 0, (whole.dim(2) + 1) / 2);
      return whole;
    };
    ASSERT_TRUE(agrees_with_cpu(
        "matmul", {a, b}, {{"transpose_a", transpose_a}, {"transpose_b", transpose_b}}, 0, view))
        << "turn " << turn;
  }
}

TEST(Matmul, IntegersWrap) {
  Random random(2);
  const Tensor a = random.tensor(DType::int32, {20, 20}, -2e9, 2e9);
  EXPECT_TRUE(agrees_with_cpu("matmul", {a, a}));
}

TEST(Matmul, KeepsEveryBitOfFloat32UnlessAsked) {
  constexpr int64_t kSize = 128;
  std::vector<double> ones(kSize * kSize);
  for (int64_t i = 0; i < kSize; ++i) ones[i * kSize + i] = 1;
  const std::vector<Tensor> factors{Random(3).tensor(DType::float32, {kSize, kSize}),
                                    tensor_of(DType::float32, {kSize, kSize}, ones)};
  EXPECT_TRUE(agrees_with_cpu("matmul", factors));

  setenv("NDOPS_CUDA_TF32", "1", 1);
  EXPECT_TRUE(agrees_with_cpu("matmul", factors, {}, 0x1p-10));
  // A real card is only allowed to round, and older ones cannot.
  if (is_emulated()) {
    EXPECT_FALSE(agrees_with_cpu("matmul", factors));
  }
  unsetenv("NDOPS_CUDA_TF32");
}

}  // namespace
}  // namespace ndops::test
