// Tensors whose elements are all the same.

#include "core/slots/elementwise.h"
#include "ops/staging.h"

namespace ndops {
namespace {

void fill_result(OpContext& op, double value) {
  const Tensor& result = op.output("result");
  result.copy_from(scalar_of(result.dtype(), value), op.launch());
}

void declare_like_x(OpBuilder& types, DTypeSet dtypes) {
  types.output("result", "The dtype and shape of x.").spec_only("x").helper(helpers::copy);
  types.allow("x", dtypes).same("result", "x");
}

void shape_like_x(ShapeContext& op) {
  op.set_output("result", op.input("x").dtype, op.input("x").shape);
}

}  // namespace

DECLARE_OP(fill)
    .alias("create")
    .family("create")
    .doc(
        "Makes a tensor with one value everywhere.\n\n"
        "For a string, or an integer beyond 2^53, use broadcast_to on a scalar.")
    .required_attr<IntList>("shape", "The result's shape.")
    .attr("value", 0.0, "The dtype must hold it, to within rounding for floats.")
    .attr("dtype", DType::float32, "The result's dtype.")
    .attribute_input("shape")
    .attribute_input("value")
    .output("result", "A contiguous tensor.")
    .helper(helpers::copy);

DECLARE_TYPES(fill) {
  types.allow("result", kNumbersAndBool);
}

DECLARE_SHAPE_FN(fill) {
  const Shape shape(op.attr<IntList>("shape"));
  element_count(shape);
  require_holds_attr(op, "value", op.attr<DType>("dtype"));
  op.set_output("result", op.attr<DType>("dtype"), shape);
}

OP_IMPL(fill) {
  fill_result(op, op.attr<double>("value"));
}

DECLARE_OP(fill_as)
    .alias("fill_like")
    .alias("filllike")
    .family("create")
    .doc("Makes a tensor like another, with one value everywhere.")
    .input("x", "Only its dtype and shape are read.")
    .required_attr<double>("value", "The dtype must hold it, to within rounding for floats.")
    .attribute_input("value");

DECLARE_TYPES(fill_as) {
  declare_like_x(types, kNumbersAndBool);
}

DECLARE_SHAPE_FN(fill_as) {
  require_holds_attr(op, "value", op.input("x").dtype);
  shape_like_x(op);
}

OP_IMPL(fill_as) {
  fill_result(op, op.attr<double>("value"));
}

DECLARE_OP(zeros_as)
    .alias("zeros_like")
    .alias("zeroslike")
    .family("create")
    .doc("Makes a tensor like another, of zeros or empty strings.")
    .input("x", "Only its dtype and shape are read.");

DECLARE_TYPES(zeros_as) {
  declare_like_x(types, kAllDTypes);
}

DECLARE_SHAPE_FN(zeros_as) {
  shape_like_x(op);
}

OP_IMPL(zeros_as) {
  fill_result(op, 0);
}

DECLARE_OP(ones_as)
    .alias("ones_like")
    .family("create")
    .doc("Makes a tensor like another, of ones.")
    .input("x", "Only its dtype and shape are read.");

DECLARE_TYPES(ones_as) {
  declare_like_x(types, kNumbersAndBool);
}

DECLARE_SHAPE_FN(ones_as) {
  shape_like_x(op);
}

OP_IMPL(ones_as) {
  fill_result(op, 1);
}

}  // namespace ndops
