// Ops that pick or reorder elements by changing strides.

#include "core/strides.h"
#include "ops/shape/axes.h"
#include "ops/shape/view_op.h"

namespace ndops {
namespace {

Shape permutation(const OpArguments& op) {
  const int rank = op.input("x").rank();
  Shape axes(op.attr<IntList>("axes"));
  if (axes.empty()) {
    for (int axis = rank - 1; axis >= 0; --axis) axes.push_back(axis);
  }
  return normalize_permutation(axes, rank);
}

}  // namespace

DECLARE_OP(permute)
    .alias("transpose")
    .family("shape")
    .doc("Reorders the axes.")
    .input("x", "The values.")
    .attr("axes", IntList{},
          "For each axis of the result, its axis in x; none given reverses them.")
    .attribute_input("axes")
    .output("result", "A view of x.")
    .view_of("x");

DECLARE_TYPES(permute) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(permute) {
  const TensorSpec& x = op.input("x");
  Shape shape;
  for (const int64_t axis : permutation(op)) shape.push_back(x.shape[axis]);
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(permute) {
  op.set_output("result", op.input("x").permute(permutation(op)));
}

DECLARE_OP(broadcast_to)
    .alias("tile_to_shape")
    .family("shape")
    .doc("Repeats a tensor along new leading axes and along its axes of size 1.")
    .input("x", "The values.")
    .required_attr<IntList>("shape", "The result's shape.")
    .attr("two_way", false, "Whether shape stretches to fit x too, as an operand of add would.")
    .attribute_input("shape")
    .output("result", "A view of x, read-only if it repeats anything.")
    .view_of("x");

DECLARE_TYPES(broadcast_to) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(broadcast_to) {
  Shape shape(op.attr<IntList>("shape"));
  element_count(shape);
  if (op.attr<bool>("two_way")) shape = broadcast_shapes(op.input("x").shape, shape);
  require_broadcasts_to(op.input("x").shape, shape);
  op.set_output("result", op.input("x").dtype, shape);
}

OP_IMPL(broadcast_to) {
  op.set_output("result", op.input("x").broadcast_to(op.output_spec("result").shape));
}

DECLARE_OP(reverse)
    .alias("reverse_v2")
    .family("shape")
    .doc("Reverses the order of the elements along some axes.")
    .input("x", "The values.")
    .required_attr<IntList>("axes", "Negative ones count from the end. With none, nothing changes.")
    .attribute_input("axes")
    .output("result", "A view of x.")
    .view_of("x");

DECLARE_TYPES(reverse) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(reverse) {
  const TensorSpec& x = op.input("x");
  mark_axes(op.attr<IntList>("axes"), x.rank());
  op.set_output("result", x.dtype, x.shape);
}

OP_IMPL(reverse) {
  Tensor view = op.input("x");
  for (const int64_t axis : op.attr<IntList>("axes")) {
    view = view.slice(axis, view.dim(axis) - 1, view.dim(axis), -1);
  }
  op.set_output("result", view);
}

}  // namespace ndops
