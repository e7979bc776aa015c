#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

/// The rule for an op whose attribute `adjoint` is our `transpose`, as all our numbers are real.
Rules::Rule with_adjoint(const char* op) {
  return [op](Node& node) {
    node.emit(op, node.inputs(), {{"transpose", node.attr<bool>("adjoint", false)}});
  };
}

void triangular_solve(Node& node) {
  node.emit("triangular_solve", node.inputs(),
            {{"lower", node.attr<bool>("lower", true)},
             {"transpose", node.attr<bool>("adjoint", false)}});
}

void solve_least_squares(Node& node) {
  // TensorFlow's slow method ignores the regulariser.
  node.emit("lstsq", node.attr<bool>("fast", true) ? node.inputs() : node.inputs(0, 2));
}

void lu(Node& node) {
  node.emit("lu", node.inputs(), {{"dtype", node.attr<DType>("output_idx_type", DType::int32)}});
}

Attributes full_matrices(const Node& node) {
  return {{"full_matrices", node.attr<bool>("full_matrices", false)}};
}

void svd(Node& node) {
  if (node.attr<bool>("compute_uv", true)) {
    return node.emit("svd", node.inputs(), full_matrices(node));
  }
  // Without compute_uv, u and v have no defined values, so a graph that reads them is refused.
  node.emit("singular_values", node.inputs());
}

void einsum(Node& node) {
  node.emit("einsum", node.inputs(), {{"equation", node.attr<std::string>("equation")}});
}

const Rules::Registration kLinalgRules{
    {"BatchCholesky", direct("cholesky")},
    {"BatchMatrixDeterminant", direct("matrix_determinant")},
    {"BatchMatrixInverse", with_adjoint("matrix_inverse")},
    {"BatchMatrixSolve", with_adjoint("solve")},
    {"BatchMatrixSolveLs", solve_least_squares},
    {"BatchMatrixTriangularSolve", triangular_solve},
    {"BatchSvd", svd},
    {"Cholesky", direct("cholesky")},
    {"Cross", direct("cross")},
    {"Einsum", einsum},
    {"LogMatrixDeterminant", direct("slogdet")},
    {"Lu", lu},
    {"MatrixDeterminant", direct("matrix_determinant")},
    {"MatrixInverse", with_adjoint("matrix_inverse")},
    {"MatrixSolve", with_adjoint("solve")},
    {"MatrixSolveLs", solve_least_squares},
    {"MatrixTriangularSolve", triangular_solve},
    {"Qr", [](Node& node) { node.emit("qr", node.inputs(), full_matrices(node)); }},
    {"Svd", svd},
};

}  // namespace
}  // namespace ndops::tensorflow
