// Björck and Hammarling's method: with a = q t q^H, the root is q u q^H for the triangular u whose
// square is t.

#include "core/slots/matrix_root.h"

#include "blas/schur.h"
#include "helpers/linalg/matrix_batch.h"

namespace ndops::cpu {
namespace {

using blas::Columns;
using blas::Complex;

/// In place, column by column from the diagonal up.
void take_triangular_root(Columns<Complex> t) {
  for (int j = 0; j < t.columns; ++j) {
    t(j, j) = std::sqrt(t(j, j));
    for (int i = j - 1; i >= 0; --i) {
      const Complex sum = t(i, i) + t(j, j);
      t(i, j) = sum == 0.0 ? 0.0 : t(i, j) / sum;
      for (int k = 0; k < i; ++k) t(k, j) -= t(k, i) * t(i, j);
    }
  }
}

/// Sets `root` to the real part of q u q^H.
void transform_back(Columns<Complex> q, Columns<Complex> u, Columns<double> root) {
  const int n = q.rows;
  const Scratch<Complex> column(n);
  std::fill_n(root.data, root.size(), 0);
  for (int k = 0; k < n; ++k) {
    std::fill_n(column.data(), n, 0);
    for (int j = 0; j <= k; ++j) {
      for (int i = 0; i < n; ++i) column[i] += q(i, j) * u(j, k);
    }
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < n; ++i) {
        root(i, j) += column[i].real() * q(j, k).real() + column[i].imag() * q(j, k).imag();
      }
    }
  }
}

/// Rounding leaves the zero eigenvalues of a covariance a little negative, so the eigenvalues
/// cannot tell whether there is a real root. Its square can.
template <class T>
bool is_root(Columns<double> root, Columns<T> a) {
  double largest = 0;
  for (int64_t i = 0; i < a.size(); ++i) largest = std::max<double>(largest, std::abs(a.data[i]));
  const double tolerance = largest * std::sqrt(std::numeric_limits<T>::epsilon());
  const Scratch<double> error(a.rows);
  for (int j = 0; j < a.columns; ++j) {
    std::copy_n(&a(0, j), a.rows, error.data());
    for (int k = 0; k < a.rows; ++k) {
      for (int i = 0; i < a.rows; ++i) error[i] -= root(i, k) * root(k, j);
    }
    const auto is_small = [&](double x) { return std::abs(x) <= tolerance; };
    if (!std::all_of(error.data(), error.data() + a.rows, is_small)) return false;
  }
  return true;
}

void matrix_root(const LaunchContext& context, const Tensor& a, const Tensor& roots) {
  for_matrices(context, a, [&]<class T>(const blas::Lapack<T>& lapack, int64_t begin, int64_t end) {
    const WorkMatrix<T> work(a);
    const WorkMatrix<Complex> t(a);
    const WorkMatrix<Complex> q(a);
    const WorkMatrix<double> root(a);
    for (int64_t index = begin; index < end; ++index) {
      if (work.load(a, index)) {
        std::copy_n(work.data, work.size(), t.data);
        REQUIRE_TRUE(blas::complex_schur(lapack, t, q),
                     "the eigenvalues of matrix {} did not converge", index);
        take_triangular_root(t);
        transform_back(q, t, root);
        REQUIRE_TRUE(is_root<T>(root, work), "matrix {} has no real principal square root", index);
        std::copy_n(root.data, root.size(), work.data);
      } else {
        work.fill(kNotANumber<T>);
      }
      work.store(roots, index);
    }
  });
}

}  // namespace

REGISTER_HELPER(helpers::matrix_root, cpu, matrix_root);

}  // namespace ndops::cpu
