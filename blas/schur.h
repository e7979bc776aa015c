#pragma once

#include <complex>

#include "blas/lapack.h"

namespace ndops::blas {

using Complex = std::complex<double>;

/// Replaces the finite, square `a` by the upper triangular t of a = q t q^H. False if the iteration
/// does not converge. The OpenBlas keeps LAPACK on the calling thread.
bool complex_schur(const OpenBlas& library, Columns<Complex> a, Columns<Complex> q);

}  // namespace ndops::blas
