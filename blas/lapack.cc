#include "blas/lapack.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <tuple>

#include "core/allocator.h"

namespace {

// Fortran takes each argument by address, and then the length of each string.
using Int = const int*;
using Flag = const char*;
template <class T>
using Potrf = void(Flag triangle, Int n, T* a, Int lda, int* info, size_t);
template <class T>
using Getrf = void(Int m, Int n, T* a, Int lda, int* pivots, int* info);
template <class T>
using Getrs = void(Flag transpose, Int n, Int count, const T* a, Int lda, Int pivots, T* b, Int ldb,
                   int* info, size_t);
template <class T>
using Trsm = void(Flag side, Flag triangle, Flag transpose, Flag diagonal, Int m, Int n,
                  const T* alpha, const T* a, Int lda, T* b, Int ldb, size_t, size_t, size_t,
                  size_t);
template <class T>
using Geqrf = void(Int m, Int n, T* a, Int lda, T* tau, T* work, Int lwork, int* info);
template <class T>
using Orgqr = void(Int m, Int n, Int k, T* a, Int lda, const T* tau, T* work, Int lwork, int* info);
template <class T>
using Gesdd = void(Flag job, Int m, Int n, T* a, Int lda, T* s, T* u, Int ldu, T* vt, Int ldvt,
                   T* work, Int lwork, int* iwork, int* info, size_t);

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): Fortran sets these names.
extern "C" {

Potrf<float> spotrf_;
Potrf<double> dpotrf_;
Getrf<float> sgetrf_;
Getrf<double> dgetrf_;
Getrs<float> sgetrs_;
Getrs<double> dgetrs_;
Trsm<float> strsm_;
Trsm<double> dtrsm_;
Geqrf<float> sgeqrf_;
Geqrf<double> dgeqrf_;
Orgqr<float> sorgqr_;
Orgqr<double> dorgqr_;
Gesdd<float> sgesdd_;
Gesdd<double> dgesdd_;

/// Replaces the routine that prints a complaint about an argument. `info` reports it too.
void xerbla_(const char* /*routine*/, const int* /*argument*/, size_t /*length*/) {}

/// All that these routines need of libgfortran, which thus need not be installed: a // b, cut or
/// padded with blanks to `size`.
void _gfortran_concat_string(size_t size, char* result, size_t a_size, const char* a, size_t b_size,
                             const char* b) {
  const size_t first = std::min(a_size, size);
  std::memset(result, ' ', size);
  std::memcpy(result, a, first);
  std::memcpy(result + first, b, std::min(b_size, size - first));
}
}
// NOLINTEND(readability-identifier-naming)

namespace ndops::blas {
namespace {

template <template <class> class Routine, class T>
Routine<T>* either(Routine<float>* single, Routine<double>* twice) {
  return std::get<Routine<T>*>(std::tuple(single, twice));
}

bool succeeded(int info) {
  if (info < 0) fail(ErrorCode::internal, "LAPACK refused its argument {}", -info);
  return info == 0;
}

/// Calls routine(work, size, info) twice: to ask how much working memory it wants, and with that.
template <class T, class Routine>
bool with_workspace(const Routine& routine) {
  T wanted = 0;
  int size = -1;
  int info = 0;
  routine(&wanted, &size, &info);
  succeeded(info);
  size = static_cast<int>(wanted * (1 + 1e-6)) + 1;  // A float may have rounded it down.
  const Scratch<T> work(size);
  routine(work.data(), &size, &info);
  return succeeded(info);
}

}  // namespace

void require_lapack_size(int64_t rows, int64_t columns) {
  // The SVD asks for up to five matrices' worth, and blocked routines for 64 times a side.
  constexpr int64_t kLongestSide = 1 << 24;
  constexpr int64_t kMostElements = 1 << 28;
  if (std::max(rows, columns) > kLongestSide || rows * columns > kMostElements) {
    fail(ErrorCode::unsupported,
         "a matrix may have up to 2^28 elements and sides up to 2^24, got {} by {}", rows, columns);
  }
}

template <class T>
bool Lapack<T>::cholesky(Columns<T> a) const {
  int info = 0;
  either<Potrf, T>(spotrf_, dpotrf_)("L", &a.rows, a.data, &a.rows, &info, 1);
  return succeeded(info);
}

template <class T>
bool Lapack<T>::lu(Columns<T> a, int* pivots) const {
  int info = 0;
  either<Getrf, T>(sgetrf_, dgetrf_)(&a.rows, &a.rows, a.data, &a.rows, pivots, &info);
  return succeeded(info);
}

template <class T>
void Lapack<T>::solve_lu(Columns<T> factors, const int* pivots, Columns<T> b) const {
  int info = 0;
  either<Getrs, T>(sgetrs_, dgetrs_)("N", &b.rows, &b.columns, factors.data, &b.rows, pivots,
                                     b.data, &b.rows, &info, 1);
  succeeded(info);
}

template <class T>
void Lapack<T>::solve_triangular(Columns<T> a, bool lower, Columns<T> b) const {
  const T one = 1;
  either<Trsm, T>(strsm_, dtrsm_)("L", lower ? "L" : "U", "N", "N", &b.rows, &b.columns, &one,
                                  a.data, &b.rows, b.data, &b.rows, 1, 1, 1, 1);
}

template <class T>
void Lapack<T>::qr(Columns<T> a, T* scales) const {
  with_workspace<T>([&](T* work, const int* size, int* info) {
    either<Geqrf, T>(sgeqrf_, dgeqrf_)(&a.rows, &a.columns, a.data, &a.rows, scales, work, size,
                                       info);
  });
}

template <class T>
void Lapack<T>::expand_reflectors(Columns<T> q, int count, const T* scales) const {
  with_workspace<T>([&](T* work, const int* size, int* info) {
    either<Orgqr, T>(sorgqr_, dorgqr_)(&q.rows, &q.columns, &count, q.data, &q.rows, scales, work,
                                       size, info);
  });
}

template <class T>
bool Lapack<T>::svd(Columns<T> a, T* values, Columns<T> u, Columns<T> vt) const {
  const bool is_full = u.columns == a.rows && vt.rows == a.columns;
  const char* const job = u.data == nullptr ? "N" : is_full ? "A" : "S";
  const int vt_rows = std::max(vt.rows, 1);
  const Scratch<int> integers(8 * int64_t{std::min(a.rows, a.columns)});
  return with_workspace<T>([&](T* work, const int* size, int* info) {
    either<Gesdd, T>(sgesdd_, dgesdd_)(job, &a.rows, &a.columns, a.data, &a.rows, values, u.data,
                                       &a.rows, vt.data, &vt_rows, work, size, integers.data(),
                                       info, 1);
  });
}

template class Lapack<float>;
template class Lapack<double>;

}  // namespace ndops::blas
