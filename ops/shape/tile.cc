// Ops that copy a tensor's elements several times over, or to shifted places.

#include "core/slots/elementwise.h"
#include "ops/shape/view_op.h"

namespace ndops {
namespace {

/// Copies x into `result` moved by `shifts`, from `axis` on: two blocks for each axis that moves.
void copy_rolled(const LaunchContext& context, const Tensor& x, const Shape& shifts, int axis,
                 const Tensor& result) {
  if (axis == x.rank()) return result.copy_from(x, context);
  const int64_t shift = shifts[axis];
  const int64_t rest = x.dim(axis) - shift;
  copy_rolled(context, x.slice(axis, 0, rest), shifts, axis + 1, result.slice(axis, shift, rest));
  if (shift == 0) return;
  copy_rolled(context, x.slice(axis, rest, shift), shifts, axis + 1, result.slice(axis, 0, shift));
}

}  // namespace

DECLARE_OP(tile)
    .family("shape")
    .doc("Lays copies of a whole tensor side by side.")
    .input("x", "The values.")
    .required_attr<IntList>("repeats", "The number of copies along each axis.")
    .attribute_input("repeats")
    .output("result", "Each size of x times its number of copies.")
    .helper(helpers::copy);

DECLARE_TYPES(tile) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(tile) {
  const TensorSpec& x = op.input("x");
  const Shape repeats(op.attr<IntList>("repeats"));
  REQUIRE_TRUE(repeats.size() == x.rank(), "repeats {} needs an entry for each axis of {}", repeats,
               x.shape);
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    REQUIRE_TRUE(repeats[axis] >= 0, "repeats must not be negative, got {}", repeats);
    shape.push_back(checked_multiply(x.shape[axis], repeats[axis]));
  }
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(tile) {
  const Tensor& x = op.input("x");
  const auto& repeats = op.attr<IntList>("repeats");
  // One broadcast, with an axis of copies before each axis. Axes of size 1 would waste rank.
  Shape source;
  Shape target;
  const auto add_axis = [&](int64_t from, int64_t to) {
    if (to == 1) return;
    source.push_back(from);
    target.push_back(to);
  };
  for (int axis = 0; axis < x.rank(); ++axis) {
    add_axis(1, repeats[axis]);
    add_axis(x.dim(axis), x.dim(axis));
  }
  op.output("result").reshape(target).copy_from(x.reshape(source, op.launch()), op.launch());
}

DECLARE_OP(roll)
    .family("shape")
    .doc("Shifts elements along some axes; those that leave at one end come back at the other.")
    .input("x", "The values.")
    .required_attr<IntList>("shifts", "For each of axes, how far to move towards higher indices.")
    .attr("axes", IntList{},
          "Shifts of the same axis add up. With none, one shift moves all elements in row-major "
          "order.")
    .attribute_input("shifts")
    .attribute_input("axes")
    .output("result", "The shape of x.")
    .helper(helpers::copy);

DECLARE_TYPES(roll) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(roll) {
  const TensorSpec& x = op.input("x");
  const auto& axes = op.attr<IntList>("axes");
  const size_t shifts = op.attr<IntList>("shifts").size();
  REQUIRE_TRUE(axes.empty() ? shifts <= 1 : shifts == axes.size(), "got {} shifts for {} axes",
               shifts, axes.size());
  for (const int64_t axis : axes) normalize_axis(axis, x.rank());
  op.set_output("result", x.dtype, x.shape);
}

OP_IMPL(roll) {
  const auto& axes = op.attr<IntList>("axes");
  const auto& given = op.attr<IntList>("shifts");
  const Tensor x =
      axes.empty() ? op.input("x").reshape({op.input("x").size()}, op.launch()) : op.input("x");
  Shape shifts = Shape::filled(x.rank(), 0);
  for (size_t i = 0; i < given.size(); ++i) {
    const int axis = axes.empty() ? 0 : normalize_axis(axes[i], x.rank());
    const int64_t size = x.dim(axis);
    shifts[axis] = (shifts[axis] + given[i] % size + size) % size;
  }
  copy_rolled(op.launch(), x, shifts, 0, op.output("result").reshape(x.shape()));
}

}  // namespace ndops
