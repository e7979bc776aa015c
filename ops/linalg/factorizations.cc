#include "core/slots/factorization.h"
#include "ops/linalg/matrices.h"
#include "ops/staging.h"

namespace ndops {

DECLARE_OP(cholesky)
    .doc(
        "Factors symmetric positive definite matrices as a = lower lowerᵀ.\n\n"
        "Any other matrix is refused, except that one with NaN or an infinity gives NaN.")
    .input("a", "[batch..., n, n]. Only the lower triangle is read.")
    .output("lower", "The shape of a, with zeros above the diagonal.")
    .helper(helpers::cholesky);

DECLARE_TYPES(cholesky) {
  declare_lapack_types(types, {"lower"});
}

DECLARE_SHAPE_FN(cholesky) {
  Matrices::square(op, "a");
  op.set_output("lower", op.input("a").dtype, op.input("a").shape);
}

OP_IMPL(cholesky) {
  compute_widened(op, {"lower"}, [&](std::span<const Tensor> results) {
    helpers::cholesky(op.launch(), widened(op.launch(), op.input("a")), results[0]);
  });
}

DECLARE_OP(lu)
    .doc(
        "Factors square matrices into lower and upper triangles, with partial pivoting.\n\n"
        "A singular matrix leaves a zero on the diagonal. One with NaN or an infinity gives NaN.")
    .input("a", "[batch..., n, n].")
    .attr("dtype", DType::int32, "The dtype of permutation.")
    .output("factors", "The shape of a: U, and below it L without its diagonal of ones.")
    .output("permutation", "[batch..., n]. Row i of L U is row permutation[i] of a.")
    .helper(helpers::lu);

DECLARE_TYPES(lu) {
  declare_lapack_types(types, {"factors"});
  types.allow("permutation", kIndices);
}

DECLARE_SHAPE_FN(lu) {
  const Matrices a = Matrices::square(op, "a");
  op.set_output("factors", op.input("a").dtype, op.input("a").shape);
  op.set_output("permutation", op.attr<DType>("dtype"), a.shape_with({a.rows}));
}

OP_IMPL(lu) {
  const Tensor order = Tensor::empty(DType::int64, op.output_spec("permutation").shape);
  compute_widened(op, {"factors"}, [&](std::span<const Tensor> results) {
    helpers::lu(op.launch(), widened(op.launch(), op.input("a")), results[0], order);
  });
  op.set_output("permutation", as_dtype(op.launch(), order, op.attr<DType>("dtype")));
}

DECLARE_OP(qr)
    .doc(
        "Factors matrices as a = q r by Householder reflections.\n\n"
        "The diagonal of r may be negative. A matrix with NaN or an infinity gives NaN.")
    .input("a", "[batch..., m, n].")
    .attr("full_matrices", false, "Whether k is m. Otherwise it is the lesser of m and n.")
    .output("q", "[batch..., m, k], with orthonormal columns.")
    .output("r", "[batch..., k, n], with zeros below the diagonal.")
    .helper(helpers::qr);

DECLARE_TYPES(qr) {
  declare_lapack_types(types, {"q", "r"});
}

DECLARE_SHAPE_FN(qr) {
  const Matrices a(op, "a");
  const int64_t inner = op.attr<bool>("full_matrices") ? a.rows : a.shorter_side();
  op.set_output("q", op.input("a").dtype, a.shape_with({a.rows, inner}));
  op.set_output("r", op.input("a").dtype, a.shape_with({inner, a.columns}));
}

OP_IMPL(qr) {
  compute_widened(op, {"q", "r"}, [&](std::span<const Tensor> results) {
    helpers::qr(op.launch(), widened(op.launch(), op.input("a")), results[0], results[1]);
  });
}

DECLARE_OP(svd)
    .doc(
        "Factors matrices as a = u diag(s) vᵀ: the singular value decomposition.\n\n"
        "A column of u and its column of v may both be negated, so their signs can differ from "
        "another library's. A matrix with NaN or an infinity gives NaN.")
    .input("a", "[batch..., m, n]; k is the lesser of m and n.")
    .attr("full_matrices", false, "Whether u and v are completed to square matrices.")
    .output("s", "[batch..., k], from the greatest down.")
    .output("u", "[batch..., m, k], with orthonormal columns.")
    .output("v", "[batch..., n, k], with orthonormal columns.")
    .helper(helpers::svd);

DECLARE_TYPES(svd) {
  declare_lapack_types(types, {"s", "u", "v"});
}

DECLARE_SHAPE_FN(svd) {
  const Matrices a(op, "a");
  const DType dtype = op.input("a").dtype;
  const bool full = op.attr<bool>("full_matrices");
  op.set_output("s", dtype, a.shape_with({a.shorter_side()}));
  op.set_output("u", dtype, a.shape_with({a.rows, full ? a.rows : a.shorter_side()}));
  op.set_output("v", dtype, a.shape_with({a.columns, full ? a.columns : a.shorter_side()}));
}

OP_IMPL(svd) {
  compute_widened(op, {"s", "u", "v"}, [&](std::span<const Tensor> results) {
    helpers::svd(op.launch(), widened(op.launch(), op.input("a")), results[0], results[1],
                 results[2]);
  });
}

DECLARE_OP(singular_values)
    .doc("Gives the singular values of svd, and saves the time for its vectors.")
    .input("a", "[batch..., m, n].")
    .output("s", "[batch..., the lesser of m and n], from the greatest down.")
    .helper(helpers::svd);

DECLARE_TYPES(singular_values) {
  declare_lapack_types(types, {"s"});
}

DECLARE_SHAPE_FN(singular_values) {
  const Matrices a(op, "a");
  op.set_output("s", op.input("a").dtype, a.shape_with({a.shorter_side()}));
}

OP_IMPL(singular_values) {
  compute_widened(op, {"s"}, [&](std::span<const Tensor> results) {
    helpers::svd(op.launch(), widened(op.launch(), op.input("a")), results[0], {}, {});
  });
}

}  // namespace ndops
