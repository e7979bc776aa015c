// Ops that copy a tensor's elements several times over, or to shifted places.

#include <algorithm>

#include "core/slots/elementwise.h"
#include "ops/index/indices.h"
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

/// The axis of meshgrid's input `index`, and so also the input of axis `index`.
int grid_axis(const OpArguments& op, int index) {
  return op.attr<bool>("cartesian") && op.input_count("x") > 1 && index < 2 ? 1 - index : index;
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

DECLARE_OP(repeat)
    .family("shape")
    .doc("Repeats each slice along an axis in its place: 1 2 becomes 1 1 2 2.")
    .input("x", "The values.")
    .required_attr<IntList>("repeats", "The number of copies of each slice, or one for all.")
    .attr("axis", 0, "A negative one counts from the end.")
    .attribute_input("repeats")
    .output("result", "The shape of x, but along the axis.");

DECLARE_TYPES(repeat) {
  allow_any_dtype(uses_index_helpers(types));
}

DECLARE_SHAPE_FN(repeat) {
  const auto& repeats = op.attr<IntList>("repeats");
  Shape shape = op.input("x").shape;
  int64_t& size = shape[normalize_axis(op.attr<int64_t>("axis"), shape.size())];
  REQUIRE_TRUE(repeats.size() == 1 || std::ssize(repeats) == size,
               "got {} repeats for an axis of size {}", repeats.size(), size);
  int64_t total = 0;
  for (const int64_t count : repeats) {
    REQUIRE_TRUE(count >= 0, "repeats must not be negative, got {}", count);
    total = checked_add(total, count);
  }
  size = repeats.size() == 1 ? checked_multiply(size, total) : total;
  op.set_output("result", op.input("x").dtype, shape);
}

OP_IMPL(repeat) {
  const Tensor& x = op.input("x");
  const Tensor& result = op.output("result");
  const auto& repeats = op.attr<IntList>("repeats");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  if (repeats.size() == 1) {
    Shape shape = x.shape();
    shape.insert(axis + 1, 1);
    const Tensor source = x.reshape(shape, op.launch());
    shape[axis + 1] = repeats[0];
    return result.reshape(shape).copy_from(source, op.launch());
  }
  const Tensor sources = Tensor::empty(DType::int64, {result.dim(axis)});
  int64_t* next = sources.mutable_data<int64_t>();
  for (int64_t i = 0; i < x.dim(axis); ++i) next = std::fill_n(next, repeats[i], i);
  gather_into(op.launch(), x, axis, sources.to(x.device(), op.launch()), IndexCheck::done, result);
}

DECLARE_OP(meshgrid)
    .family("create")
    .doc("Stretches vectors of coordinates over the grid that they span.")
    .variadic_input("x", "A vector for each axis, all of one dtype.")
    .attr("cartesian", true,
          "Whether the first two axes swap, so that x and y give grids of [height, width].")
    .variadic_output("result", "For each vector, a view of it with the grid's shape.")
    .view_of("x");

DECLARE_TYPES(meshgrid) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(meshgrid) {
  const DType dtype = op.input("x").dtype;
  Shape shape;
  for (int i = 0; i < op.input_count("x"); ++i) {
    const TensorSpec& x = op.input("x", grid_axis(op, i));
    REQUIRE_TRUE(x.rank() == 1 && x.dtype == dtype, "the inputs must be {} vectors, got {}", dtype,
                 x);
    shape.push_back(x.shape[0]);
  }
  element_count(shape);
  for (int i = 0; i < shape.size(); ++i) op.set_output("result", dtype, shape);
}

OP_IMPL(meshgrid) {
  const Shape& grid = op.output_spec("result").shape;
  for (int i = 0; i < grid.size(); ++i) {
    Shape line = Shape::filled(grid.size(), 1);
    line[grid_axis(op, i)] = op.input("x", i).size();
    op.set_output("result", op.input("x", i).reshape(line).broadcast_to(grid), i);
  }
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
