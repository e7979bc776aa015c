// Factors and solutions are checked by multiplying them out again.

#include <cmath>
#include <limits>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

Tensor product(const Tensor& a, const Tensor& b, bool transpose_a = false,
               bool transpose_b = false) {
  return call("matmul", {a, b}, {{"transpose_a", transpose_a}, {"transpose_b", transpose_b}})[0];
}

/// [batch, rows, columns] with element(row, column, the old value).
Tensor mapped(const Tensor& matrices, FunctionRef<double(int64_t, int64_t, double)> element) {
  std::vector<double> values = values_of(matrices);
  const int64_t columns = matrices.dim(2);
  for (int64_t i = 0; i < matrices.size(); ++i) {
    values[i] = element(i / columns % matrices.dim(1), i % columns, values[i]);
  }
  return tensor_of(matrices.dtype(), matrices.shape(), values);
}

Tensor upper(const Tensor& matrices) {
  return mapped(matrices, [](int64_t i, int64_t k, double x) { return i <= k ? x : 0; });
}

Tensor identity_like(const Tensor& matrices) {
  return mapped(matrices, [](int64_t i, int64_t k, double /*x*/) { return i == k ? 1.0 : 0.0; });
}

class Factorization : public testing::TestWithParam<DType> {
 protected:
  Tensor matrices(int64_t rows, int64_t columns) {
    return scrambled(random_.tensor(GetParam(), {3, rows, columns}));
  }
  Tensor well_conditioned(int64_t side) {
    // The large elements are off the diagonal, so that the rows must be swapped.
    return mapped(matrices(side, side), [side](int64_t i, int64_t k, double x) {
      return (i + 1) % side == k ? 3 : x / side;
    });
  }
  static testing::AssertionResult near(const Tensor& got, const Tensor& expected) {
    // Sums of up to 150 terms of size 1, each rounded a few times.
    return matches(got, expected, GetParam() == DType::float32 ? 1e-4 : 1e-12);
  }
  static void expect_orthonormal(const Tensor& q) {
    const Tensor gram = product(q, q, true);
    EXPECT_TRUE(near(gram, identity_like(gram)));
  }

  const LaunchContext threads{.threads = 3};

 private:
  Random random_{1};
};

TEST_P(Factorization, SquareMatrices) {
  for (const int64_t n : {1, 2, 7, 150}) {
    SCOPED_TRACE(n);
    const Tensor a = well_conditioned(n);
    const Tensor b = matrices(n, 5);
    EXPECT_TRUE(near(product(a, call("solve", {a, b}, {}, threads)[0]), b));
    EXPECT_TRUE(near(product(a, call("matrix_inverse", {a}, {}, threads)[0]), identity_like(a)));

    const Tensor gram = product(a, a, true);
    const Tensor lower = call("cholesky", {gram}, {}, threads)[0];
    EXPECT_TRUE(near(product(lower, lower, false, true), gram));
    EXPECT_TRUE(near(product(lower, call("triangular_solve", {lower, b})[0]), b));

    const auto parts = call("lu", {a}, {}, threads);
    const Tensor unit_lower = mapped(parts[0], [](int64_t i, int64_t k, double x) {
      return i > k ? x : i == k ? 1 : 0;
    });
    const Tensor permuted = product(unit_lower, upper(parts[0]));
    const std::vector<double> order = values_of(parts[1]);
    for (int64_t i = 0; i < 3 * n; ++i) {
      ASSERT_TRUE(near(permuted.select(0, i / n).select(0, i % n),
                       a.select(0, i / n).select(0, static_cast<int64_t>(order[i]))));
    }
  }
}

TEST_P(Factorization, AnyShape) {
  for (const Shape& size : {Shape{1, 4}, {5, 1}, {6, 6}, {140, 40}, {30, 90}, {0, 3}, {3, 0}}) {
    for (const bool full : {false, true}) {
      SCOPED_TRACE(to_string(size));
      const Tensor a = matrices(size[0], size[1]);
      const auto qr = call("qr", {a}, {{"full_matrices", full}}, threads);
      expect_orthonormal(qr[0]);
      EXPECT_TRUE(near(product(qr[0], upper(qr[1])), a));
      EXPECT_TRUE(matches(qr[1], upper(qr[1])));

      const auto svd = call("svd", {a}, {{"full_matrices", full}}, threads);
      expect_orthonormal(svd[1]);
      expect_orthonormal(svd[2]);
      const int64_t count = svd[0].dim(1);
      const Tensor scaled =
          call("multiply", {svd[1].slice(2, 0, count), svd[0].reshape({3, 1, count})})[0];
      EXPECT_TRUE(near(product(scaled, svd[2].slice(2, 0, count), false, true), a));
      EXPECT_TRUE(near(call("singular_values", {a})[0], svd[0]));

      // The gradient is zero at the minimum: aT (b - a x) = l2 x.
      const Tensor b = matrices(size[0], 2);
      const double l2 = full ? 2 : 0;
      const Tensor x = call("lstsq", {a, b}, {{"l2", l2}}, threads)[0];
      EXPECT_TRUE(near(product(a, call("subtract", {b, product(a, x)})[0], true),
                       mapped(x, [l2](int64_t, int64_t, double value) { return l2 * value; })));
    }
  }
}

TEST_P(Factorization, NonFiniteMatricesGiveNaN) {
  for (const double fault : {kNaN, kInfinity}) {
    const Tensor a = mapped(matrices(40, 40),
                            [&](int64_t i, int64_t k, double x) { return i + k == 3 ? fault : x; });
    for (const char* op : {"cholesky", "lu", "qr", "svd", "matrix_inverse", "slogdet"}) {
      EXPECT_TRUE(std::isnan(values_of(call(op, {a})[0]).back())) << op;
    }
    for (const char* op : {"solve", "triangular_solve", "lstsq"}) {
      EXPECT_TRUE(std::isnan(values_of(call(op, {a, matrices(40, 2)})[0]).back())) << op;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Floats, Factorization, testing::Values(DType::float32, DType::float64));

TEST(Elimination, SingularMatrices) {
  const Tensor a = Tensor::of<double>({1, 0, 0, 1, 1, 2, 0, 0}, {2, 2, 2});
  EXPECT_TRUE(refuses([&] { call("matrix_inverse", {a}); }, "matrix 1 is singular"));
  EXPECT_TRUE(refuses([&] { call("triangular_solve", {a, a}); }, "matrix 1 is singular"));
  EXPECT_TRUE(refuses([&] { call("cholesky", {a}); }, "matrix 1 is not positive definite"));
  const auto parts = call("slogdet", {a});
  EXPECT_TRUE(matches(parts[0], Tensor::of<double>({1, 0})));
  EXPECT_TRUE(matches(parts[1], Tensor::of<double>({0, -kInfinity})));
}

TEST(Elimination, DeterminantsDoNotOverflowOnTheWay) {
  std::vector<double> values(16);
  values[0] = values[5] = 1e200;
  values[10] = values[15] = 1e-200;
  EXPECT_TRUE(matches(call("matrix_determinant", {Tensor::of(values, {4, 4})})[0],
                      Tensor::scalar(1.0), 1e-14));
}

TEST(Elimination, RefusesSizesBeyondLapack) {
  const Tensor huge = Tensor::scalar(1.0F).broadcast_to({1 << 16, 1 << 16});
  EXPECT_TRUE(refuses([&] { call("matrix_determinant", {huge}); }, "2^28", ErrorCode::unsupported));
}

}  // namespace
}  // namespace ndops::test
