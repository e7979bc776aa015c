// What rests on Gaussian elimination: the Cholesky and LU factors, determinants and solutions.

#include <numbers>
#include <numeric>

#include "helpers/linalg/matrix_batch.h"

namespace ndops::cpu {
namespace {

using blas::Lapack;
using helpers::MatrixPart;

void cholesky(const LaunchContext& context, const Tensor& a, const Tensor& lower) {
  for_matrices(context, a, [&]<class T>(const Lapack<T>& lapack, int64_t begin, int64_t end) {
    const WorkMatrix<T> work(a);
    for (int64_t index = begin; index < end; ++index) {
      if (work.load(a, index, MatrixPart::lower)) {
        REQUIRE_TRUE(lapack.cholesky(work), "matrix {} is not positive definite", index);
      } else {
        work.fill(kNotANumber<T>);
      }
      work.store(lower, index);
    }
  });
}

void lu(const LaunchContext& context, const Tensor& a, const Tensor& factors,
        const Tensor& permutation) {
  for_matrices(context, a, [&]<class T>(const Lapack<T>& lapack, int64_t begin, int64_t end) {
    const WorkMatrix<T> work(a);
    const Scratch<int> pivots(work.rows);
    for (int64_t index = begin; index < end; ++index) {
      int64_t* const order = permutation.mutable_data<int64_t>() + index * work.rows;
      std::iota(order, order + work.rows, 0);
      if (work.load(a, index)) {
        lapack.lu(work, pivots.data());
        for (int i = 0; i < work.rows; ++i) std::swap(order[i], order[pivots[i] - 1]);
      } else {
        work.fill(kNotANumber<T>);
      }
      work.store(factors, index);
    }
  });
}

/// fraction * 2^exponent: a product that cannot overflow on its way.
struct Product {
  double fraction = 1;
  int64_t exponent = 0;

  void multiply(double factor) {
    int shift = 0;
    fraction = std::frexp(fraction * factor, &shift);
    exponent += shift;
  }
};

void determinant(const LaunchContext& context, const Tensor& a, const Tensor& value,
                 const Tensor& sign, const Tensor& log_abs) {
  for_matrices(context, a, [&]<class T>(const Lapack<T>& lapack, int64_t begin, int64_t end) {
    const WorkMatrix<T> work(a);
    const Scratch<int> pivots(work.rows + 1);
    for (int64_t index = begin; index < end; ++index) {
      Product product;
      if (!work.load(a, index)) {
        product.fraction = kNotANumber<double>;
      } else if (work.rows > 0 && !lapack.lu(work, pivots.data())) {
        product.fraction = 0;
      } else {
        for (int i = 0; i < work.rows; ++i) {
          product.multiply(pivots[i] == i + 1 ? work(i, i) : -work(i, i));
        }
      }
      const auto [fraction, exponent] = product;
      const auto put = [index](const Tensor& target, double number) {
        if (target.defined()) target.mutable_data<T>()[index] = static_cast<T>(number);
      };
      put(value, std::scalbln(fraction, exponent));
      put(sign, fraction > 0 ? 1 : fraction < 0 ? -1 : fraction);
      put(log_abs, std::log(std::abs(2 * fraction)) + (exponent - 1) * std::numbers::ln2);
    }
  });
}

void solve(const LaunchContext& context, const Tensor& a, MatrixPart part, const Tensor& b,
           const Tensor& x) {
  for_matrices(context, x, [&]<class T>(const Lapack<T>& lapack, int64_t begin, int64_t end) {
    const WorkMatrix<T> work(a);
    const WorkMatrix<T> solution(x);
    const Scratch<int> pivots(work.rows);
    for (int64_t index = begin; index < end; ++index) {
      if (b.defined()) {
        solution.load(b, index);
      } else {
        solution.set_identity();
      }
      if (!work.load(a, index, part)) {
        solution.fill(kNotANumber<T>);
      } else if (part == MatrixPart::whole) {
        REQUIRE_TRUE(lapack.lu(work, pivots.data()), "matrix {} is singular", index);
        lapack.solve_lu(work, pivots.data(), solution);
      } else {
        for (int i = 0; i < work.rows; ++i) {
          REQUIRE_TRUE(work(i, i) != 0, "matrix {} is singular: its diagonal is 0 in row {}", index,
                       i);
        }
        lapack.solve_triangular(work, part == MatrixPart::lower, solution);
      }
      solution.store(x, index);
    }
  });
}

}  // namespace

REGISTER_HELPER(helpers::cholesky, cpu, cholesky);
REGISTER_HELPER(helpers::lu, cpu, lu);
REGISTER_HELPER(helpers::determinant, cpu, determinant);
REGISTER_HELPER(helpers::solve, cpu, solve);

}  // namespace ndops::cpu
