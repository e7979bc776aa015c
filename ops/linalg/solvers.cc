#include <cmath>

#include "core/slots/factorization.h"
#include "ops/linalg/matrices.h"
#include "ops/staging.h"

namespace ndops {
namespace {

using helpers::MatrixPart;

/// For a x = b.
void set_solution(ShapeContext& op, Matrices a) {
  const Matrices b(op, "b");
  REQUIRE_TRUE(a.rows == b.rows, "a and b must have as many rows, got the shapes {} and {}",
               op.input("a").shape, op.input("b").shape);
  a.batch = broadcast_shapes(a.batch, b.batch);
  op.set_output("x", op.input("a").dtype, a.shape_with({a.columns, b.columns}));
}

/// The input, widened, with the batch axes of x.
Tensor operand(const OpContext& op, std::string_view name) {
  const Tensor& input = op.input(name);
  Shape shape = op.output_spec("x").shape;
  shape[shape.size() - 2] = input.dim(-2);
  shape.back() = input.dim(-1);
  return widened(op.launch(), input).broadcast_to(shape);
}

void solve_square(OpContext& op, MatrixPart part, const Tensor& b) {
  const Tensor a = operand(op, "a");
  compute_widened(op, {"x"}, [&](std::span<const Tensor> results) {
    helpers::solve(op.launch(), op.attr<bool>("transpose") ? transposed_matrices(a) : a, part, b,
                   results[0]);
  });
}

}  // namespace

DECLARE_OP(solve)
    .doc(
        "Solves a x = b, by elimination with partial pivoting.\n\n"
        "The batch axes broadcast together. A matrix whose elimination meets a zero pivot is "
        "refused as singular, and one with NaN or an infinity gives NaN.")
    .input("a", "[batch..., n, n].")
    .input("b", "[batch..., n, k].")
    .attr("transpose", false, "Whether to use the transpose of a.")
    .output("x", "[batch..., n, k].")
    .helper(helpers::solve);

DECLARE_TYPES(solve) {
  declare_lapack_types(types, {"b", "x"});
}

DECLARE_SHAPE_FN(solve) {
  set_solution(op, Matrices::square(op, "a"));
}

OP_IMPL(solve) {
  solve_square(op, MatrixPart::whole, operand(op, "b"));
}

DECLARE_OP(triangular_solve)
    .doc(
        "Solves a x = b for triangular matrices, by substitution.\n\n"
        "The batch axes broadcast together. A zero on the diagonal is refused, and a triangle with "
        "NaN or an infinity gives NaN.")
    .input("a", "[batch..., n, n]. Only one triangle is read.")
    .input("b", "[batch..., n, k].")
    .attr("lower", true, "Whether that is the lower triangle, before any transposing.")
    .attr("transpose", false, "Whether to use the transpose of a.")
    .output("x", "[batch..., n, k].")
    .helper(helpers::solve);

DECLARE_TYPES(triangular_solve) {
  declare_lapack_types(types, {"b", "x"});
}

DECLARE_SHAPE_FN(triangular_solve) {
  set_solution(op, Matrices::square(op, "a"));
}

OP_IMPL(triangular_solve) {
  const bool lower = op.attr<bool>("lower") != op.attr<bool>("transpose");
  solve_square(op, lower ? MatrixPart::lower : MatrixPart::upper, operand(op, "b"));
}

DECLARE_OP(matrix_inverse)
    .doc("Inverts square matrices. It treats singular and non-finite ones as solve does.")
    .input("a", "[batch..., n, n].")
    .attr("transpose", false, "Whether to invert the transpose of a.")
    .output("x", "The shape of a.")
    .helper(helpers::solve);

DECLARE_TYPES(matrix_inverse) {
  declare_lapack_types(types, {"x"});
}

DECLARE_SHAPE_FN(matrix_inverse) {
  Matrices::square(op, "a");
  op.set_output("x", op.input("a").dtype, op.input("a").shape);
}

OP_IMPL(matrix_inverse) {
  solve_square(op, MatrixPart::whole, Tensor());
}

DECLARE_OP(lstsq)
    .alias("MatrixSolveLs")
    .alias("solve_ls")
    .doc(
        "Finds the x that minimises |a x - b|² + l2 |x|², and of several the shortest.\n\n"
        "The batch axes broadcast together. Without l2, singular values up to epsilon times the "
        "longer side times the greatest count as zeros. A matrix with NaN or an infinity gives "
        "NaN.")
    .input("a", "[batch..., m, n], of any rank.")
    .input("b", "[batch..., m, k].")
    .attr("l2", 0.0, "The weight of the penalty on the size of x.")
    .attribute_input("l2")
    .output("x", "[batch..., n, k].")
    .helper(helpers::least_squares);

DECLARE_TYPES(lstsq) {
  declare_lapack_types(types, {"b", "x"});
}

DECLARE_SHAPE_FN(lstsq) {
  const double l2 = op.attr<double>("l2");
  REQUIRE_TRUE(l2 >= 0 && std::isfinite(l2), "l2 must be finite and not negative, got {}", l2);
  set_solution(op, Matrices(op, "a"));
}

OP_IMPL(lstsq) {
  compute_widened(op, {"x"}, [&](std::span<const Tensor> results) {
    const Tensor& x = results[0];
    if (op.input("a").size() == 0) return x.copy_from(scalar_of(x.dtype(), 0), op.launch());
    helpers::least_squares(op.launch(), operand(op, "a"), operand(op, "b"), op.attr<double>("l2"),
                           x);
  });
}

}  // namespace ndops
