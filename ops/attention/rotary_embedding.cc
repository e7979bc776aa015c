#include "ops/reduce/fold_axes.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {

static OpBuilder ndops_op_rotary_embedding =
    folding_op("rotary_embedding", "attention")
        .doc(
            "Rotates pairs of features by angles that depend on their position.\n\n"
            "A pair (a, b) becomes (a cos - b sin, a sin + b cos). Features after the first "
            "2 * pairs pass through.")
        .input("x", "[..., features].")
        .input("cos", "[..., pairs]; the other axes broadcast to those of x.")
        .input("sin", "The shape of cos.")
        .attr("interleaved", false,
              "Whether pair i is features 2i and 2i + 1, instead of i and pairs + i.")
        .output("result", "The shape of x.")
        .composed_of({"multiply", "add", "subtract"});

DECLARE_TYPES(rotary_embedding) {
  types.allow("x", kFloats).same("cos", "x").same("sin", "x").same("result", "x");
}

DECLARE_SHAPE_FN(rotary_embedding) {
  const TensorSpec& x = op.input("x");
  const TensorSpec& cos = op.input("cos");
  REQUIRE_TRUE(x.rank() > 0 && cos.rank() > 0 && cos.dim(-1) <= x.dim(-1) / 2,
               "x must have two features for each in cos, got the shapes {} and {}", x.shape,
               cos.shape);
  REQUIRE_TRUE(op.input("sin").shape == cos.shape, "sin must have the shape {} like cos, got {}",
               cos.shape, op.input("sin").shape);
  Shape pairs = x.shape;
  pairs.back() = cos.dim(-1);
  require_input_broadcasts(op, "cos", pairs);
  op.set_output("result", x.dtype, x.shape);
}

OP_IMPL(rotary_embedding) {
  const Steps run(op);
  const Tensor& x = op.input("x");
  const DType dtype = folding_dtype(x.dtype());
  const Tensor cos = as_dense(op.launch(), op.input("cos"), dtype);
  const Tensor sin = as_dense(op.launch(), op.input("sin"), dtype);
  const int64_t pairs = cos.dim(-1);
  const auto half = [&](const Tensor& whole, int64_t which) {
    if (op.attr<bool>("interleaved") && pairs > 0) return whole.slice(-1, which, pairs, 2);
    return whole.slice(-1, which * pairs, pairs);
  };
  const auto times = [&](int64_t which, const Tensor& factors) {
    return run("multiply", {half(x, which), factors});
  };
  const Tensor& output = op.output("result");
  fill_through(op.launch(), output, dtype, [&](const Tensor& result) {
    if (2 * pairs < x.dim(-1)) result.copy_from(as_dense(op.launch(), x, dtype), op.launch());
    run("subtract", {times(0, cos), times(1, sin)}, {}, half(result, 0));
    run("add", {times(0, sin), times(1, cos)}, {}, half(result, 1));
  });
}

}  // namespace ndops
