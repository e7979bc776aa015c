// What rests on orthogonal transforms: the QR and singular value decompositions, and least squares.

#include "helpers/linalg/matrix_batch.h"

namespace ndops::cpu {
namespace {

using blas::Lapack;

void qr(const LaunchContext& context, const Tensor& a, const Tensor& q, const Tensor& r) {
  for_matrices(context, a, [&]<class T>(const Lapack<T>& lapack, int64_t begin, int64_t end) {
    const WorkMatrix<T> work(a);
    const WorkMatrix<T> basis(q);
    const int count = std::min(work.rows, work.columns);
    const WorkMatrix<T> scales(count, 1);
    for (int64_t index = begin; index < end; ++index) {
      if (count == 0) {
        basis.set_identity();
      } else if (work.load(a, index)) {
        lapack.qr(work, scales.data);
        std::copy_n(work.data, int64_t{work.rows} * count, basis.data);
        lapack.expand_reflectors(basis, count, scales.data);
        work.keep(helpers::MatrixPart::upper);
      } else {
        basis.fill(kNotANumber<T>);
        work.fill(kNotANumber<T>);
      }
      basis.store(q, index);
      work.store(r, index);
    }
  });
}

/// The decomposition a = u diag(values) vt of one matrix after another.
template <class T>
struct Decomposition {
  /// With this many singular vectors on each side.
  Decomposition(const Tensor& a, int64_t left, int64_t right)
      : work(a),
        values(std::min(work.rows, work.columns), 1),
        u(work.rows, left),
        vt(right, work.columns) {}

  void compute(const Lapack<T>& lapack, const Tensor& a, int64_t index) const {
    if (work.size() == 0) {
      u.set_identity();
      vt.set_identity();
    } else if (work.load(a, index)) {
      const blas::Columns<T> left{u.size() > 0 ? u.data : nullptr, u.rows, u.columns};
      REQUIRE_TRUE(lapack.svd(work, values.data, left, vt),
                   "the singular values of matrix {} did not converge", index);
    } else {
      for (const WorkMatrix<T>* part : {&values, &u, &vt}) part->fill(kNotANumber<T>);
    }
  }

  WorkMatrix<T> work;
  WorkMatrix<T> values;
  WorkMatrix<T> u;
  WorkMatrix<T> vt;
};

void svd(const LaunchContext& context, const Tensor& a, const Tensor& values, const Tensor& u,
         const Tensor& v) {
  for_matrices(context, a, [&]<class T>(const Lapack<T>& lapack, int64_t begin, int64_t end) {
    const Decomposition<T> parts(a, u.defined() ? u.dim(-1) : 0, v.defined() ? v.dim(-1) : 0);
    const int64_t count = parts.values.size();
    for (int64_t index = begin; index < end; ++index) {
      parts.compute(lapack, a, index);
      std::copy_n(parts.values.data, count, values.mutable_data<T>() + index * count);
      if (!u.defined()) continue;
      parts.u.store(u, index);
      // The columns of vt are the rows of v.
      std::copy_n(parts.vt.data, parts.vt.size(), v.mutable_data<T>() + index * parts.vt.size());
    }
  });
}

/// x = v diag(s / (s^2 + l2)) ut b, which serves any shape and rank.
void least_squares(const LaunchContext& context, const Tensor& a, const Tensor& b, double l2,
                   const Tensor& x) {
  for_matrices(context, a, [&]<class T>(const Lapack<T>& lapack, int64_t begin, int64_t end) {
    const int64_t unknowns = a.dim(-1);
    const int64_t count = std::min(a.dim(-2), unknowns);
    const int64_t width = b.dim(-1);
    const Decomposition<T> parts(a, count, count);
    const WorkMatrix<T> targets(b);
    const Scratch<T> weights(count * width);
    const T noise = l2 > 0 ? 0 : std::numeric_limits<T>::epsilon() * std::max(a.dim(-2), unknowns);
    for (int64_t index = begin; index < end; ++index) {
      parts.compute(lapack, a, index);
      targets.load(b, index);
      lapack.template multiply<T>(parts.u.view().transposed(), targets.view(),
                                  {weights.data(), count, width, width, 1}, false);
      for (int64_t i = 0; i < count; ++i) {
        const double value = parts.values.data[i];
        const T gain = value <= noise * parts.values.data[0] ? 0 : 1 / (value + l2 / value);
        for (int64_t k = 0; k < width; ++k) weights[i * width + k] *= gain;
      }
      lapack.template multiply<T>(
          parts.vt.view().transposed(), {weights.data(), count, width, width, 1},
          {x.mutable_data<T>() + index * unknowns * width, unknowns, width, width, 1}, false);
    }
  });
}

}  // namespace

REGISTER_HELPER(helpers::qr, cpu, qr);
REGISTER_HELPER(helpers::svd, cpu, svd);
REGISTER_HELPER(helpers::least_squares, cpu, least_squares);

}  // namespace ndops::cpu
