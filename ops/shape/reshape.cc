// Ops that keep the elements in order and change only the shape.

#include <algorithm>

#include "core/slots/elementwise.h"
#include "ops/shape/axes.h"
#include "ops/shape/view_op.h"

namespace ndops {
namespace {

void reshape_to_output(OpContext& op) {
  op.set_output("result", op.input("x").reshape(op.output_spec("result").shape, op.launch()));
}

int64_t count_without_zeros(Shape shape) {
  std::replace(shape.begin(), shape.end(), int64_t{0}, int64_t{1});
  return element_count(shape);
}

}  // namespace

DECLARE_OP(reshape)
    .family("shape")
    .doc("Gives the elements, in row-major order, another shape.")
    .input("x", "The values.")
    .required_attr<IntList>("shape",
                            "The new sizes. One may be -1, to take what is left; beside a 0, what "
                            "is left of the sizes that are not 0.")
    .attr("copy_zeros", false, "Whether a 0 stands for the size of x along the same axis.")
    .attribute_input("shape")
    .output("result", "A view of x where its strides allow, as when it is contiguous; else a copy.")
    .view_of("x")
    .helper(helpers::copy);

DECLARE_TYPES(reshape) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(reshape) {
  const TensorSpec& x = op.input("x");
  const Shape given(op.attr<IntList>("shape"));
  const int64_t count = element_count(x.shape);
  Shape shape = given;
  if (op.attr<bool>("copy_zeros")) {
    for (int axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] != 0) continue;
      REQUIRE_TRUE(axis < x.rank(), "the shape {} copies axis {}, which {} lacks", given, axis,
                   x.shape);
      shape[axis] = x.shape[axis];
    }
  }
  REQUIRE_TRUE(std::count(shape.begin(), shape.end(), -1) <= 1,
               "only one size may be -1, got the shape {}", given);
  if (int64_t* open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
    *open = 1;
    const int64_t others = element_count(shape);
    *open = others > 0 ? count / others : count_without_zeros(x.shape) / count_without_zeros(shape);
    REQUIRE_TRUE(others > 0 || count_without_zeros(x.shape) % count_without_zeros(shape) == 0,
                 "-1 beside 0 has no size in {} that suits the shape {}", given, x.shape);
  }
  REQUIRE_TRUE(element_count(shape) == count, "the {} elements of the shape {} do not fill {}",
               count, x.shape, given);
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(reshape) {
  reshape_to_output(op);
}

DECLARE_OP(reshape_as)
    .alias("reshapeas")
    .family("shape")
    .doc("Gives the elements, in row-major order, the shape of another tensor.")
    .input("x", "The values.")
    .input("like", "Has as many elements as x. Only its shape is read.")
    .output("result", "A view of x where its strides allow; else a copy.")
    .view_of("x")
    .spec_only("like")
    .helper(helpers::copy);

DECLARE_TYPES(reshape_as) {
  allow_any_dtype(types);
  types.allow("like", kAllDTypes);
}

DECLARE_SHAPE_FN(reshape_as) {
  const TensorSpec& x = op.input("x");
  const Shape& shape = op.input("like").shape;
  REQUIRE_TRUE(element_count(shape) == element_count(x.shape),
               "the shapes {} and {} hold different numbers of elements", x.shape, shape);
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(reshape_as) {
  reshape_to_output(op);
}

DECLARE_OP(flatten_2d)
    .family("shape")
    .doc("Makes a matrix whose rows are the axes before one axis and whose columns are the rest.")
    .input("x", "The values.")
    .attr("axis", 1, "The first axis of the columns, from -rank to rank.")
    .output("result", "A view of x where its strides allow; else a copy.")
    .view_of("x")
    .helper(helpers::copy);

DECLARE_TYPES(flatten_2d) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(flatten_2d) {
  const TensorSpec& x = op.input("x");
  const auto given = op.attr<int64_t>("axis");
  const int axis = given == x.rank() ? x.rank() : normalize_axis(given, x.rank());
  op.set_output("result", x.dtype,
                {count_between(x.shape, 0, axis), count_between(x.shape, axis, x.rank())});
}

OP_IMPL(flatten_2d) {
  reshape_to_output(op);
}

DECLARE_OP(expand_dims)
    .family("shape")
    .doc("Inserts axes of size 1.")
    .input("x", "The values.")
    .required_attr<IntList>("axes", "Their places in the result; negative ones count from its end.")
    .attribute_input("axes")
    .output("result", "A view of x.")
    .view_of("x");

DECLARE_TYPES(expand_dims) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(expand_dims) {
  const TensorSpec& x = op.input("x");
  const auto& axes = op.attr<IntList>("axes");
  Shape shape;
  const int64_t* next = x.shape.begin();
  for (const bool inserted : mark_axes(axes, x.rank() + static_cast<int>(axes.size()))) {
    shape.push_back(inserted ? 1 : *next++);
  }
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(expand_dims) {
  reshape_to_output(op);
}

DECLARE_OP(squeeze)
    .family("shape")
    .doc("Removes axes of size 1.")
    .input("x", "The values.")
    .attr("axes", IntList{}, "The axes to remove; none given means all of size 1.")
    .attribute_input("axes")
    .output("result", "A view of x.")
    .view_of("x");

DECLARE_TYPES(squeeze) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(squeeze) {
  const TensorSpec& x = op.input("x");
  const auto& axes = op.attr<IntList>("axes");
  const std::vector<bool> named = mark_axes(axes, x.rank());
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    REQUIRE_TRUE(!named[axis] || x.shape[axis] == 1, "axis {} of the shape {} is not of size 1",
                 axis, x.shape);
    if (axes.empty() ? x.shape[axis] != 1 : !named[axis]) shape.push_back(x.shape[axis]);
  }
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(squeeze) {
  reshape_to_output(op);
}

}  // namespace ndops
