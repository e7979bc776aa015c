#include <cmath>

#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

/// alpha * A B + beta * C.
void gemm(Node& node) {
  for (const int index : {0, 1}) {
    const int rank = node.known_rank(node.input(index)).value_or(2);
    REQUIRE_TRUE(rank == 2, "input {} must be a matrix, got rank {}", index, rank);
  }
  // Up to opset 6, C had to ask for what it now always gets.
  node.ignore_attr("broadcast");
  const double alpha = node.float_attr("alpha", 1);
  const double beta = node.float_attr("beta", 1);
  const DType dtype = node.dtype(node.input(0));
  const bool needs_floats =
      kIntegers.contains(dtype) && (alpha != std::trunc(alpha) || beta != std::trunc(beta));
  const auto scaled = [&](Value value, double factor) {
    if (needs_floats) value = node.cast(value, DType::float64);
    return factor == 1 ? value : node.op("multiply", {value, node.scalar_like(factor, value)});
  };
  Value y = scaled(node.op("matmul", {node.input(0), node.input(1)},
                           {{"transpose_a", node.bool_attr("transA", false)},
                            {"transpose_b", node.bool_attr("transB", false)}}),
                   alpha);
  // As in BLAS, a beta of 0 leaves C unread, even if it holds NaN.
  if (node.has_input(2) && beta != 0) y = node.op("add", {y, scaled(node.input(2), beta)});
  node.set_output(node.cast(y, dtype));
}

const Rules::Registration kMatmulRules{{"Gemm", gemm}, {"MatMul", same_inputs("matmul")}};

}  // namespace
}  // namespace ndops::onnx
