#include <algorithm>
#include <numeric>
#include <utility>

#include "core/slots/elementwise.h"
#include "core/slots/linalg.h"
#include "ops/staging.h"

namespace ndops {
namespace {

/// The shape with its last two sizes swapped, if it has two.
Shape transposed(Shape shape, bool transpose) {
  if (transpose && shape.size() >= 2) std::swap(shape[shape.size() - 2], shape.back());
  return shape;
}

Tensor transposed(const Tensor& tensor, bool transpose) {
  Shape axes = Shape::filled(tensor.rank(), 0);
  std::iota(axes.begin(), axes.end(), 0);
  return transpose ? tensor.permute(transposed(axes, true)) : tensor;
}

Shape batch_of(Shape shape) {
  shape.resize(std::max(shape.size() - 2, 0));
  return shape;
}

Shape stacked(Shape batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

/// The sizes of a call, in which a vector is one row on the left and one column on the right.
struct Product {
  explicit Product(const OpArguments& op) {
    const Shape a = transposed(op.input("a").shape, op.attr<bool>("transpose_a"));
    const Shape b = transposed(op.input("b").shape, op.attr<bool>("transpose_b"));
    REQUIRE_TRUE(!a.empty() && !b.empty(), "a and b must have an axis, got the shapes {} and {}", a,
                 b);
    rows = a.size() == 1 ? 1 : a[a.size() - 2];
    depth = a.back();
    columns = b.size() == 1 ? 1 : b.back();
    const int64_t b_rows = b[std::max(b.size() - 2, 0)];
    REQUIRE_TRUE(depth == b_rows,
                 "a has {} columns but b has {} rows: after transposing, the shapes are {} and {}",
                 depth, b_rows, a, b);
    batch = broadcast_shapes(batch_of(a), batch_of(b));
  }

  Shape batch;
  int64_t rows;
  int64_t depth;
  int64_t columns;
};

}  // namespace

DECLARE_OP(matmul)
    .alias("mMul")
    .alias("mmul")
    .alias("gemm")
    .alias("gemv")
    .alias("dot")
    .family("linalg")
    .doc(
        "Multiplies matrices, or batches of them, as NumPy's matmul does.\n\n"
        "The axes before the last two broadcast together. A vector is a row on the left and a "
        "column on the right, and that axis is dropped from the result. 16-bit floats are summed "
        "in float32, and integers wrap around.")
    .input("a", "[batch..., m, k] or [k].")
    .input("b", "[batch..., k, n] or [k].")
    .attr("transpose_a", false, "Whether a comes as [batch..., k, m]. No effect on a vector.")
    .attr("transpose_b", false, "Whether b comes as [batch..., n, k]. No effect on a vector.")
    .output("result", "[batch..., m, n].")
    .helper(helpers::matmul)
    .helper(helpers::copy);

DECLARE_TYPES(matmul) {
  types.allow("a", kFloats | kIndices).same("b", "a").same("result", "a");
}

DECLARE_SHAPE_FN(matmul) {
  const Product product(op);
  Shape shape = product.batch;
  if (op.input("a").rank() > 1) shape.push_back(product.rows);
  if (op.input("b").rank() > 1) shape.push_back(product.columns);
  op.set_output("result", op.input("a").dtype, shape);
}

OP_IMPL(matmul) {
  auto [batch, rows, depth, columns] = Product(op);
  const Tensor& result = op.output("result");
  if (depth == 0) return result.copy_from(scalar_of(result.dtype(), 0), op.launch());

  Tensor a = transposed(op.input("a"), op.attr<bool>("transpose_a"));
  Tensor b = transposed(op.input("b"), op.attr<bool>("transpose_b"));
  if (b.rank() == 1 || (a.is_contiguous() && b.size() == depth * columns)) {
    b = b.reshape({depth, columns}, op.launch());
  }
  if (a.is_contiguous() && b.rank() == 2) {
    // Many products with one matrix are one tall product, which reads that matrix once.
    rows = a.size() / depth;
    a = a.reshape({rows, depth});
    batch = {};
  }
  helpers::matmul(op.launch(), a.broadcast_to(stacked(batch, rows, depth)),
                  b.broadcast_to(stacked(batch, depth, columns)),
                  result.reshape(stacked(batch, rows, columns)));
}

}  // namespace ndops
