#include "ops/reduce/axes.h"

#include "core/strides.h"

namespace ndops {

AxisSet chosen_axes(const OpArguments& op, int rank, bool all_if_none) {
  AxisSet axes;
  for (const int64_t given : op.attr<IntList>("axes")) {
    const int axis = normalize_axis(given, rank);
    REQUIRE_TRUE(!axes[axis], "axes name axis {} twice", axis);
    axes.set(axis);
  }
  return axes.none() && all_if_none ? ~axes : axes;
}

Shape reduced_shape(const Shape& shape, AxisSet axes, bool keep_dims) {
  Shape reduced;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (!axes[axis] || keep_dims) reduced.push_back(axes[axis] ? 1 : shape[axis]);
  }
  return reduced;
}

int64_t reduced_count(const Shape& shape, AxisSet axes) {
  return element_count(reduced_shape(shape, ~axes));
}

Shape lines_along(const Shape& shape, int first, int last) {
  Shape lines{1, 1, 1};
  for (int axis = 0; axis < shape.size(); ++axis) {
    int64_t& size = lines[(axis >= first ? 1 : 0) + (axis > last ? 1 : 0)];
    size = checked_multiply(size, shape[axis]);
  }
  return lines;
}

DType index_dtype(const OpArguments& op, int64_t length) {
  const DType dtype = op.attr<DType>("dtype");
  REQUIRE_TRUE(dtype != DType::int32 || length - 1 <= INT32_MAX, "int32 cannot index {} elements",
               length);
  return dtype;
}

void require_input_broadcasts(const OpArguments& op, std::string_view name, const Shape& shape) {
  if (!op.has_input(name)) return;
  try {
    require_broadcasts_to(op.input(name).shape, shape);
  } catch (Error& error) {
    error.add_place(name);
    throw;
  }
}

Tensor with_axes_last(const Tensor& tensor, AxisSet axes) {
  Shape order;
  for (const bool moved : {false, true}) {
    for (int axis = 0; axis < tensor.rank(); ++axis) {
      if (axes[axis] == moved) order.push_back(axis);
    }
  }
  return tensor.permute(order);
}

}  // namespace ndops
