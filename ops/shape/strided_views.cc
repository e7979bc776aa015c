// Ops that pick or reorder elements by changing strides.

#include <algorithm>

#include "core/integer_math.h"
#include "core/strides.h"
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

struct AxisSlice {
  int axis;
  int64_t start;
  int64_t count;
  int64_t step;
};

/// Python's begin:end:step over `size` elements.
AxisSlice clamp_slice(int axis, int64_t size, int64_t begin, int64_t end, int64_t step) {
  REQUIRE_TRUE(step != 0, "steps must not be 0");
  step = std::clamp(step, -size - 1, size + 1);
  const auto clamp = [&](int64_t index) {
    const int64_t lowest = step > 0 ? 0 : -1;
    return std::clamp(index < 0 ? index + size : index, lowest, size + lowest);
  };
  const int64_t distance = step > 0 ? clamp(end) - clamp(begin) : clamp(begin) - clamp(end);
  return {axis, clamp(begin), std::max<int64_t>(ceil_divide(distance, std::abs(step)), 0), step};
}

std::vector<AxisSlice> slices(const OpArguments& op) {
  const TensorSpec& x = op.input("x");
  const auto& begin = op.attr<IntList>("begin");
  const auto& end = op.attr<IntList>("end");
  const auto& steps = op.attr<IntList>("steps");
  const auto& axes = op.attr<IntList>("axes");
  const auto fits = [&](const IntList& list) {
    return list.empty() || list.size() == begin.size();
  };
  REQUIRE_TRUE(end.size() == begin.size() && fits(steps) && fits(axes),
               "begin, end, steps and axes must be equally long, got {}, {}, {} and {} entries",
               begin.size(), end.size(), steps.size(), axes.size());
  std::vector<AxisSlice> result;
  for (size_t i = 0; i < begin.size(); ++i) {
    const int axis = normalize_axis(axes.empty() ? static_cast<int64_t>(i) : axes[i], x.rank());
    for (const AxisSlice& earlier : result) {
      REQUIRE_TRUE(earlier.axis != axis, "axes name axis {} twice", axis);
    }
    result.push_back(
        clamp_slice(axis, x.shape[axis], begin[i], end[i], steps.empty() ? 1 : steps[i]));
  }
  return result;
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

DECLARE_OP(strided_slice)
    .alias("stridedslice")
    .family("shape")
    .doc(
        "Takes begin:end:step along some axes, as Python does.\n\n"
        "A negative index counts from the end, and an index beyond either end stops there.")
    .input("x", "The values.")
    .required_attr<IntList>("begin", "The first index along each sliced axis.")
    .required_attr<IntList>("end", "The index at which to stop, which is not taken.")
    .attr("steps", IntList{}, "Negative ones walk backwards; none given means 1.")
    .attr("axes", IntList{}, "The sliced axes; none given means the leading ones.")
    .attribute_input("begin")
    .attribute_input("end")
    .attribute_input("steps")
    .attribute_input("axes")
    .output("result", "A view of x, of the same rank.")
    .view_of("x");

DECLARE_TYPES(strided_slice) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(strided_slice) {
  Shape shape = op.input("x").shape;
  for (const AxisSlice& slice : slices(op)) shape[slice.axis] = slice.count;
  op.set_output("result", op.input("x").dtype, shape);
}

OP_IMPL(strided_slice) {
  Tensor view = op.input("x");
  for (const auto [axis, start, count, step] : slices(op)) {
    view = view.slice(axis, start, count, step);
  }
  op.set_output("result", view);
}

DECLARE_OP(broadcast_to)
    .family("shape")
    .doc("Repeats a tensor along new leading axes and along its axes of size 1.")
    .input("x", "The values.")
    .required_attr<IntList>("shape", "The result's shape.")
    .attribute_input("shape")
    .output("result", "A view of x, read-only if it repeats anything.")
    .view_of("x");

DECLARE_TYPES(broadcast_to) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(broadcast_to) {
  const Shape shape(op.attr<IntList>("shape"));
  element_count(shape);
  require_broadcasts_to(op.input("x").shape, shape);
  op.set_output("result", op.input("x").dtype, shape);
}

OP_IMPL(broadcast_to) {
  op.set_output("result", op.input("x").broadcast_to(op.output_spec("result").shape));
}

}  // namespace ndops
