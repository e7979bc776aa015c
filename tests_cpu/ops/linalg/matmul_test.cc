#include <hwy/targets.h>
#include <sys/mman.h>

#include <atomic>
#include <filesystem>
#include <limits>
#include <thread>

#include "blas/openblas.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

/// Whole numbers, so that every order of summing gives the same, exact product.
Tensor whole_numbers(Random& random, DType dtype, const Shape& shape) {
  return tensor_of(dtype, shape, values_of(random.tensor(DType::int8, shape, -9, 9)));
}

Shape with_matrix(Shape batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

Tensor transposed(const Tensor& x) {
  Shape axes;
  for (int axis = 0; axis < x.rank() - 2; ++axis) axes.push_back(axis);
  return x.permute(with_matrix(axes, -1, -2));
}

Tensor plain_product(const Tensor& a, const Tensor& b, const Shape& batch) {
  const int64_t m = a.dim(-2);
  const int64_t k = a.dim(-1);
  const int64_t n = b.dim(-1);
  const std::vector<double> left = values_of(a.broadcast_to(with_matrix(batch, m, k)));
  const std::vector<double> right = values_of(b.broadcast_to(with_matrix(batch, k, n)));
  std::vector<double> sums(element_count(batch) * m * n);
  for (int64_t row = 0; row < element_count(batch) * m; ++row) {
    for (int64_t i = 0; i < k; ++i) {
      const double* const line = right.data() + (row / m * k + i) * n;
      for (int64_t j = 0; j < n; ++j) sums[row * n + j] += left[row * k + i] * line[j];
    }
  }
  return tensor_of(a.dtype(), with_matrix(batch, m, n), sums);
}

/// The same values in one of the layouts that take different paths.
Tensor in_some_layout(Random& random, const Tensor& x) {
  switch (random.integer(0, 4)) {
    case 0:
      return scrambled(x);
    case 1:
      return transposed(transposed(x).clone());
    case 2:
      return call("concat", {x, x}, {{"axis", -1}})[0].slice(-1, 0, x.dim(-1));
    default:
      return x;
  }
}

void expect_plain_product(Random& random, const Tensor& a, const Tensor& b, const Shape& batch) {
  const bool transpose_a = random.chance(0.3);
  const bool transpose_b = random.chance(0.3);
  const Tensor left = in_some_layout(random, transpose_a ? transposed(a).clone() : a);
  const Tensor right = in_some_layout(random, transpose_b ? transposed(b).clone() : b);
  SCOPED_TRACE(fmt::format("{} by {}, strides {} and {}", a.spec(), b.spec(), left.strides(),
                           right.strides()));
  const Tensor expected = plain_product(a, b, batch);
  for_each_configuration([&](const LaunchContext& context) {
    // What the output held before must not matter, a NaN least of all.
    const Tensor result = tensor_of(a.dtype(), {}, {std::numeric_limits<double>::quiet_NaN()})
                              .broadcast_to(expected.shape())
                              .clone();
    call("matmul", {left, right}, {{"transpose_a", transpose_a}, {"transpose_b", transpose_b}},
         context, {result});
    EXPECT_TRUE(matches(result, expected));
  });
}

TEST(Matmul, SmallBroadcastBatches) {
  Random random(1);
  const std::vector<DType> dtypes = dtypes_in(kFloats | kIndices);
  for (int turn = 0; turn < 600; ++turn) {
    const auto size = [&] {
      return random.chance(0.3) ? random.integer(0, 2) : random.integer(1, 21);
    };
    const Shape sizes{size(), size(), size()};
    const auto a_batch = random.pick<Shape>({{}, {1}, {3}, {2, 1}, {2, 3}});
    const auto b_batch = random.pick<Shape>({{}, {1, 1}, {3}, {2, 1}, {2, 3}});
    const DType dtype = dtypes[turn % dtypes.size()];
    const Tensor a = whole_numbers(random, dtype, with_matrix(a_batch, sizes[0], sizes[1]));
    const Tensor b = whole_numbers(random, dtype, with_matrix(b_batch, sizes[1], sizes[2]));
    expect_plain_product(random, a, b, broadcast_shapes(a_batch, b_batch));
  }
}

TEST(Matmul, SeveralTilesAndPanels) {
  Random random(2);
  for (const DType dtype : dtypes_in(kFloats | kIndices)) {
    for (const Shape& sizes : {Shape{97, 300, 83}, Shape{1, 530, 333}, Shape{4113, 19, 1},
                               Shape{3, 7, 4200}, Shape{1, 5000, 1}}) {
      const Tensor a = whole_numbers(random, dtype, {sizes[0], sizes[1]});
      expect_plain_product(random, a, whole_numbers(random, dtype, {sizes[1], sizes[2]}), {});
    }
  }
}

TEST(Matmul, VectorsAndRepeatedRows) {
  const Tensor batch = Tensor::of<double>({1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2});
  const Tensor vector = Tensor::of<double>({10, 1});
  const Tensor by_rows = Tensor::of<double>({12, 34, 56, 78}, {2, 2});
  const Tensor by_columns = Tensor::of<double>({13, 24, 57, 68}, {2, 2});
  EXPECT_TRUE(matches(call("matmul", {batch, vector})[0], by_rows));
  EXPECT_TRUE(matches(call("matmul", {vector, batch}, {{"transpose_a", true}})[0], by_columns));
  EXPECT_TRUE(matches(call("matmul", {batch, vector}, {{"transpose_a", true}})[0], by_columns));
  EXPECT_TRUE(matches(call("matmul", {vector.broadcast_to({2, 2}), by_rows})[0],
                      Tensor::of<double>({176, 418, 176, 418}, {2, 2})));
}

TEST(Matmul, IntegersWrapAndKeepAllBits) {
  constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
  EXPECT_TRUE(
      matches(call("matmul", {Tensor::of<int64_t>({kMax, 1}), Tensor::of<int64_t>({3, 1})})[0],
              Tensor::scalar(kMax - 1)));
}

TEST(Matmul, RefusesShapesThatDoNotFit) {
  const auto refused = [](const Shape& a, const Shape& b, const char* cause) {
    Random random(3);
    return refuses(
        [&] {
          call("matmul", {random.tensor(DType::float32, a), random.tensor(DType::float32, b)});
        },
        cause);
  };
  EXPECT_TRUE(refused({2, 3}, {2, 3}, "3 columns but b has 2 rows"));
  EXPECT_TRUE(refused({}, {1}, "must have an axis"));
  EXPECT_TRUE(refused({2, 1, 1}, {3, 1, 1}, "broadcast"));
}

TEST(Matmul, StridesPast32Bits) {
  constexpr int64_t kRow = (int64_t{1} << 31) + 8;
  constexpr size_t kBytes = 2 * kRow * sizeof(float);
  void* const memory = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) GTEST_SKIP() << "the system refused the address space";
  const Tensor a = Tensor::wrap(memory, DType::float32, {2, kRow}, Access::read_write, [&] {
                     munmap(memory, kBytes);
                   }).slice(1, 0, 2);
  a.copy_from(Tensor::of<float>({1, 2, 3, 4}, {2, 2}));
  EXPECT_TRUE(matches(call("matmul", {a, a}, {{"transpose_b", true}})[0],
                      Tensor::of<float>({5, 11, 11, 25}, {2, 2})));
}

TEST(OpenBlas, ServesConcurrentCallers) {
  // Above the size that some kernels multiply without a working buffer.
  constexpr int64_t kSide = 104;
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> callers;
  for (int caller = 1; caller <= 4; ++caller) {
    callers.emplace_back([&wrong, caller] {
      const Tensor a = Tensor::scalar<float>(caller).broadcast_to({kSide, kSide}).clone();
      const std::vector<float> expected(kSide * kSide, caller * caller * kSide);
      for (int turn = 0; turn < 300; ++turn) {
        wrong += call("matmul", {a, a}, {}, {.threads = 1})[0].to_vector<float>() != expected;
      }
    });
  }
  callers.clear();
  EXPECT_EQ(wrong, 0);
}

TEST(OpenBlas, StartsNoThreads) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const Tensor a = Random(4).tensor(DType::float32, {400, 400});
  const auto before = threads();
  call("matmul", {a, a}, {}, {.threads = 1});
  EXPECT_LE(threads(), before);
}

#ifdef __x86_64__
TEST(OpenBlas, UsesKernelsForTheProcessorsFeatures) {
  if (secure_getenv("OPENBLAS_CORETYPE") != nullptr) GTEST_SKIP() << "the environment chooses";
  // Not simd_target(): a build may leave out targets that the processor has.
  const auto supports = [](int64_t target) { return (hwy::SupportedTargets() & target) != 0; };
  const std::string_view expected = supports(HWY_AVX3)   ? "SkylakeX"
                                    : supports(HWY_AVX2) ? "Haswell"
                                                         : "Prescott";
  EXPECT_EQ(blas::OpenBlas::kernel_name(), expected);
}
#endif

}  // namespace
}  // namespace ndops::test
