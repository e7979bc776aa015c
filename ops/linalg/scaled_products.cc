// ND4J's variations on a matrix product.

#include "ops/recurrent/recurrence.h"
#include "ops/reduce/axes.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {

DECLARE_OP(batched_gemm)
    .family("linalg")
    .doc(
        "Multiplies separate pairs of matrices, and scales each product.\n\n"
        "For matrices that lie in one tensor, matmul is faster.")
    .input("alpha", "The factors: one for all the products, or one for each.")
    .variadic_input("matrices", "All the left matrices, and then as many right ones.")
    .attr("transpose_a", false, "Whether the left matrices are transposed first.")
    .attr("transpose_b", false, "Whether the right matrices are.")
    .variadic_output("products", "One for each pair.")
    .composed_of({"matmul", "multiply"});

DECLARE_TYPES(batched_gemm) {
  uses_index_helpers(types).allow("alpha", kNumbers).allow("matrices", kFloats);
  types.same("products", "matrices");
}

DECLARE_SHAPE_FN(batched_gemm) {
  const int pairs = op.input_count("matrices") / 2;
  REQUIRE_TRUE(op.input_count("matrices") == 2 * pairs, "{} matrices do not make pairs",
               op.input_count("matrices"));
  require_input_broadcasts(op, "alpha", {pairs});
  const DType dtype = op.input("matrices").dtype;
  const int a_rows = op.attr<bool>("transpose_a") ? 1 : 0;
  const int b_rows = op.attr<bool>("transpose_b") ? 1 : 0;
  for (int k = 0; k < pairs; ++k) {
    const TensorSpec& a = op.input("matrices", k);
    const TensorSpec& b = op.input("matrices", pairs + k);
    REQUIRE_TRUE(a.dtype == dtype && b.dtype == dtype && a.rank() == 2 && b.rank() == 2 &&
                     a.dim(1 - a_rows) == b.dim(b_rows),
                 "pair {} must be {} matrices that can be multiplied, got {} and {}", k, dtype, a,
                 b);
    op.set_output("products", dtype, {a.dim(a_rows), b.dim(1 - b_rows)});
  }
}

OP_IMPL(batched_gemm) {
  const Steps run(op);
  const int pairs = op.input_count("matrices") / 2;
  const DType wide = summing_dtype(op.input("matrices").dtype());
  const Tensor factors = as_dtype(op.launch(), op.input("alpha"), wide).broadcast_to({pairs});
  const auto matrix = [&](int k) { return widened(op.launch(), op.input("matrices", k)); };
  for (int k = 0; k < pairs; ++k) {
    fill_through(op.launch(), op.output("products", k), wide, [&](const Tensor& product) {
      run("matmul", {matrix(k), matrix(pairs + k)},
          {{"transpose_a", op.attr<bool>("transpose_a")},
           {"transpose_b", op.attr<bool>("transpose_b")}},
          product);
      run("multiply", {product, factors.select(0, k)}, {}, product);
    });
  }
}

DECLARE_OP(relu_layer)
    .family("linalg")
    .doc("Computes max(x weights + bias, cutoff).")
    .input("x", "[batch, inputs].")
    .input("weights", "[inputs, outputs].")
    .input("bias", "[outputs].")
    .attr("cutoff", 0.0, "The least result.")
    .output("y", "[batch, outputs].")
    .composed_of({"dense", "clip"});

DECLARE_TYPES(relu_layer) {
  types.allow("x", kFloats).same("weights", "x").same("bias", "x").same("y", "x");
}

DECLARE_SHAPE_FN(relu_layer) {
  const TensorSpec& x = op.input("x");
  REQUIRE_TRUE(x.rank() == 2 && op.input("bias").rank() == 1,
               "x must be a matrix and bias a vector, got the shapes {} and {}", x.shape,
               op.input("bias").shape);
  const int64_t outputs = op.input("bias").dim(0);
  require_shape(op, "weights", {x.dim(1), outputs}, "[inputs, outputs]");
  op.set_output("y", x.dtype, {x.dim(0), outputs});
}

OP_IMPL(relu_layer) {
  const Steps run(op);
  const Tensor& y = op.output("y");
  run("dense", {op.input("x"), op.input("weights"), op.input("bias")}, {}, y);
  run("clip", {y}, {{"min", op.attr<double>("cutoff")}}, y);
}

}  // namespace ndops
