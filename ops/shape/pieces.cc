// Ops that go between several tensors and the elements of one.

#include "ops/reduce/axes.h"
#include "ops/reduce/steps.h"
#include "ops/shape/view_op.h"

namespace ndops {

DECLARE_OP(flatten)
    .family("shape")
    .doc("Lays the elements of tensors end to end in one vector.")
    .variadic_input("x", "Tensors of one dtype and any shapes.")
    .attr("column_major", false, "Whether each one's first axis varies fastest, and not its last.")
    .output("result", "A vector.")
    .composed_of({"permute"});

DECLARE_TYPES(flatten) {
  allow_any_dtype(uses_index_helpers(types));
}

DECLARE_SHAPE_FN(flatten) {
  const DType dtype = op.input("x").dtype;
  int64_t size = 0;
  for (int k = 0; k < op.input_count("x"); ++k) {
    const TensorSpec& x = op.input("x", k);
    REQUIRE_TRUE(x.dtype == dtype, "x must have one dtype, got {} and {}", dtype, x.dtype);
    size = checked_add(size, element_count(x.shape));
  }
  op.set_output("result", dtype, {size});
}

OP_IMPL(flatten) {
  int64_t start = 0;
  for (int k = 0; k < op.input_count("x"); ++k) {
    Tensor x = op.input("x", k);
    if (op.attr<bool>("column_major")) x = Steps(op)("permute", {x});
    op.output("result").slice(0, start, x.size()).reshape(x.shape()).copy_from(x, op.launch());
    start += x.size();
  }
}

DECLARE_OP(tear)
    .family("shape")
    .doc("Takes a tensor apart into all its sub-tensors along some axes, such as its rows.")
    .input("x", "The values.")
    .required_attr<IntList>("axes", "The axes that each part keeps.")
    .attribute_input("axes")
    .variadic_output("parts", "One for each index of the other axes, in row-major order.");

DECLARE_TYPES(tear) {
  uses_index_helpers(types).allow("x", kAllDTypes).same("parts", "x");
}

DECLARE_SHAPE_FN(tear) {
  const TensorSpec& x = op.input("x");
  const AxisSet others = ~chosen_axes(op, x.rank(), false);
  const int64_t count = reduced_count(x.shape, others);
  REQUIRE_TRUE(count <= kMaxParts, "{} parts are more than {}", count, kMaxParts);
  for (int64_t k = 0; k < count; ++k) {
    op.set_output("parts", x.dtype, reduced_shape(x.shape, others, false));
  }
}

OP_IMPL(tear) {
  const Tensor& x = op.input("x");
  const AxisSet kept = chosen_axes(op, x.rank(), false);
  const int64_t count = reduced_count(x.shape(), ~kept);
  const Tensor stacked =
      with_axes_last(x, kept).reshape(joined({count}, op.output_spec("parts").shape), op.launch());
  for (int k = 0; k < count; ++k)
    op.output("parts", k).copy_from(stacked.select(0, k), op.launch());
}

}  // namespace ndops
