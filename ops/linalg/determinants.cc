#include "core/slots/factorization.h"
#include "ops/linalg/matrices.h"
#include "ops/staging.h"

namespace ndops {
namespace {

void set_number_for_each_matrix(ShapeContext& op, std::string_view output) {
  op.set_output(output, op.input("a").dtype, Matrices::square(op, "a").batch);
}

}  // namespace

DECLARE_OP(matrix_determinant)
    .doc("Gives each matrix's determinant, or NaN if it holds NaN or an infinity.")
    .input("a", "[batch..., n, n].")
    .output("result", "[batch...].")
    .helper(helpers::determinant);

DECLARE_TYPES(matrix_determinant) {
  declare_lapack_types(types, {"result"});
}

DECLARE_SHAPE_FN(matrix_determinant) {
  set_number_for_each_matrix(op, "result");
}

OP_IMPL(matrix_determinant) {
  compute_widened(op, {"result"}, [&](std::span<const Tensor> results) {
    helpers::determinant(op.launch(), widened(op.launch(), op.input("a")), results[0], {}, {});
  });
}

DECLARE_OP(slogdet)
    .doc("Gives each determinant as a sign and a logarithm, which do not overflow.")
    .input("a", "[batch..., n, n].")
    .output("sign", "[batch...]: 1, -1, or 0 for a singular matrix.")
    .output("log_abs", "[batch...]: the natural logarithm of the absolute value.")
    .helper(helpers::determinant);

DECLARE_TYPES(slogdet) {
  declare_lapack_types(types, {"sign", "log_abs"});
}

DECLARE_SHAPE_FN(slogdet) {
  set_number_for_each_matrix(op, "sign");
  set_number_for_each_matrix(op, "log_abs");
}

OP_IMPL(slogdet) {
  compute_widened(op, {"sign", "log_abs"}, [&](std::span<const Tensor> results) {
    helpers::determinant(op.launch(), widened(op.launch(), op.input("a")), {}, results[0],
                         results[1]);
  });
}

DECLARE_OP(log_matrix_determinant)
    .doc("Gives the natural logarithm of each determinant's absolute value.")
    .input("a", "[batch..., n, n].")
    .output("result", "[batch...].")
    .composed_of({"slogdet"});

DECLARE_TYPES(log_matrix_determinant) {
  declare_lapack_types(types, {"result"});
}

DECLARE_SHAPE_FN(log_matrix_determinant) {
  set_number_for_each_matrix(op, "result");
}

OP_IMPL(log_matrix_determinant) {
  call("slogdet", {op.input("a")}, {}, op.launch(), {Tensor(), op.output("result")});
}

DECLARE_OP(logdet)
    .doc(
        "Gives the natural logarithm of the determinants of symmetric positive definite "
        "matrices.\n\nIt refuses others, as cholesky does.")
    .input("a", "[batch..., n, n]. Only the lower triangle is read.")
    .output("result", "[batch...].")
    .composed_of({"cholesky", "log", "reduce_sum", "add"});

DECLARE_TYPES(logdet) {
  declare_lapack_types(types, {"result"});
}

DECLARE_SHAPE_FN(logdet) {
  set_number_for_each_matrix(op, "result");
}

OP_IMPL(logdet) {
  const LaunchContext& context = op.launch();
  const Tensor lower = call("cholesky", {widened(context, op.input("a"))}, {}, context)[0];
  const Tensor logs = call("log", {diagonals_of(context, lower)}, {}, context)[0];
  const Tensor half = call("reduce_sum", {logs}, {{"axes", -1}}, context)[0];
  compute_widened(op, {"result"}, [&](std::span<const Tensor> results) {
    call("add", {half, half}, {}, context, {results[0]});
  });
}

}  // namespace ndops
