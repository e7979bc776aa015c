// Products, diagonals, factorisations and solvers.

#include "formats/samediff/node.h"

namespace ndops::samediff {
namespace {

void matmul(Node& node) {
  if (node.float_arg(1, 0) != 0) unsupported("a beta other than 0 is not supported");
  const DType dtype = promote(node.dtype(node.input(0)), node.dtype(node.input(1)));
  Values operands{node.cast(node.input(0), dtype), node.cast(node.input(1), dtype)};
  bool transpose_a = node.int_arg(0, 0) != 0;
  bool transpose_b = node.int_arg(1, 0) != 0;
  if (node.int_arg(2, 0) != 0) {
    // The result is wanted transposed, and (a b)' is b' a'.
    std::swap(operands[0], operands[1]);
    std::tie(transpose_a, transpose_b) = std::pair(!transpose_b, !transpose_a);
  }
  const Value product =
      node.op("matmul", operands, {{"transpose_a", transpose_a}, {"transpose_b", transpose_b}});
  const double alpha = node.float_arg(0, 1);
  node.set_output(alpha == 1 ? product
                             : node.op("multiply", {product, node.scalar_like(alpha, product)}));
}

Value linear_layer(const Node& node) {
  const Value product =
      node.op("matmul", {node.input(0), node.input(1)}, {{"transpose_b", node.int_arg(0, 0) == 1}});
  return node.op("add", {product, node.input(2)});
}

/// The second input scales what the outputs held before, which is nothing.
void batched_gemm(Node& node) {
  constexpr int64_t kCblasTranspose = 112;
  const auto transposes = [&](int k) {
    return node.int_arg(k) == 1 || node.int_arg(k) == kCblasTranspose;
  };
  Values inputs{node.op("reshape", {node.input(0)}, {{"shape", -1}})};
  for (int k = 2; k < node.input_count(); ++k) inputs.push_back(node.input(k));
  node.emit("batched_gemm", inputs,
            {{"transpose_a", transposes(0)}, {"transpose_b", transposes(1)}},
            static_cast<int>(inputs.size()) / 2);
}

void relu_layer(Node& node) {
  const Value sums = linear_layer(node);
  const double cutoff = node.float_arg(0, 0);
  node.set_output(cutoff == 0 ? node.op("relu", {sums})
                              : node.op("clip", {sums}, {{"min", cutoff}}));
}

/// Each list of axes follows its length.
void tensor_product(Node& node) {
  const auto length_at = [&](int index) {
    const int64_t length = node.int_arg(index);
    REQUIRE_TRUE(length >= 0 && length <= kMaxRank, "it cannot sum over {} axes", length);
    return static_cast<int>(length);
  };
  const int second = length_at(0) + 1;
  node.emit("tensormmul", {node.input(0), node.input(1)},
            {{"axes_a", node.int_args(1, length_at(0))},
             {"axes_b", node.int_args(second + 1, length_at(second))}});
}

void svd(Node& node) {
  if (node.int_arg(1) == 0) return node.emit("singular_values", {node.input(0)});
  node.emit("svd", {node.input(0)}, {{"full_matrices", node.int_arg(0) != 0}});
}

const Rules::Registration kLinalgRules{
    {"batched_gemm", batched_gemm},
    {"cholesky", direct("cholesky")},
    {"cross", direct("cross")},
    {"diag", direct("diag")},
    {"diag_part", direct("diag_part")},
    {"log_matrix_determinant", direct("log_matrix_determinant")},
    {"logdet", direct("logdet")},
    {"lstsq", direct("lstsq", {.floats = "l2"})},
    {"lu", direct("lu")},
    {"matmul", matmul},
    {"matrix_band_part", direct("matrix_band_part", {"lower upper"})},
    {"matrix_determinant", direct("matrix_determinant")},
    {"matrix_diag", direct("matrix_diag")},
    {"matrix_diag_part", direct("matrix_diag_part")},
    {"matrix_inverse", direct("matrix_inverse")},
    {"matrix_set_diag", direct("matrix_set_diag")},
    {"qr", direct("qr", {.bools = "full_matrices"})},
    {"relu_layer", relu_layer},
    {"solve", direct("solve", {.bools = "transpose"})},
    {"solve_ls", direct("lstsq", {.floats = "l2"})},
    {"sqrtm", direct("sqrtm")},
    {"svd", svd},
    {"tensormmul", tensor_product},
    {"trace", direct("trace")},
    {"triangular_solve", direct("triangular_solve", {.bools = "lower transpose"})},
    {"triu", direct("triu", {"diagonal"})},
    {"xw_plus_b", [](Node& node) { node.set_output(linear_layer(node)); }},
};

}  // namespace
}  // namespace ndops::samediff
