#include "blas/schur.h"

#include <cstddef>

#include "core/allocator.h"

// NOLINTNEXTLINE(readability-identifier-naming): Fortran sets this name.
extern "C" void zgees_(const char* wants_vectors, const char* sorts, const void* select,
                       const int* n, ndops::blas::Complex* a, const int* lda, int* selected,
                       ndops::blas::Complex* eigenvalues, ndops::blas::Complex* q, const int* ldq,
                       ndops::blas::Complex* work, const int* work_size, double* real_work,
                       int* sort_work, int* info, size_t, size_t);

namespace ndops::blas {

bool complex_schur(const OpenBlas& /*library*/, Columns<Complex> a, Columns<Complex> q) {
  const int n = a.rows;
  const int work_size = 64 * n;  // Twice n is the least; more lets it work in blocks.
  const Scratch<Complex> work(work_size + n);
  const Scratch<double> real_work(n);
  int selected = 0;
  int info = 0;
  zgees_("V", "N", nullptr, &n, a.data, &n, &selected, work.data() + work_size, q.data, &n,
         work.data(), &work_size, real_work.data(), nullptr, &info, 1, 1);
  return info == 0;
}

}  // namespace ndops::blas
