#include "ops/window/regions.h"

#include <algorithm>

#include "core/integer_math.h"

namespace ndops {

bool Region::empty() const {
  return std::any_of(axes.begin(), axes.end(), [](AxisRegion axis) { return axis.count == 0; });
}

Tensor Region::of(Tensor tensor) const {
  for (int i = 0; i < axes.size(); ++i) {
    tensor = tensor.slice(first_axis + i, axes[i].start, axes[i].count, axes[i].step);
  }
  return tensor;
}

Meeting meet(int64_t sparse_size, int64_t dense_size, int64_t offset, int64_t step) {
  const int64_t begin = std::max<int64_t>(ceil_divide(-offset, step), 0);
  const int64_t end = std::min(ceil_divide(dense_size - offset, step), sparse_size);
  if (begin >= end) return {{0, 0, 1}, {0, 0, 1}};
  return {{begin, end - begin, 1}, {offset + begin * step, end - begin, step}};
}

void fill_outside(const LaunchContext& context, const Tensor& target, const Region& region,
                  const Tensor& value) {
  const auto has_gaps = [](AxisRegion axis) { return axis.step != 1; };
  if (region.empty() || std::any_of(region.axes.begin(), region.axes.end(), has_gaps)) {
    return target.copy_from(value, context);
  }
  Tensor rest = target;
  int axis = region.first_axis;
  for (const auto [start, count, step] : region.axes) {
    const int64_t end = start + count;
    if (start > 0) rest.slice(axis, 0, start).copy_from(value, context);
    if (end < rest.dim(axis)) rest.slice(axis, end, rest.dim(axis) - end).copy_from(value, context);
    rest = rest.slice(axis++, start, count);
  }
}

void for_each_tap(
    const Window& window, const Shape& input, int first_axis,
    FunctionRef<void(const Shape& tap, const Region& outputs, const Region& inputs)> visit) {
  const Shape output = window.output_shape(input);
  Shape tap = Shape::filled(window.rank(), 0);
  for (int carry = 0; carry >= 0;) {
    Region outputs{first_axis};
    Region inputs{first_axis};
    for (int axis = 0; axis < window.rank(); ++axis) {
      const WindowDimension& d = window[axis];
      const Meeting meeting =
          meet(output[axis], input[axis], tap[axis] * d.window_dilation - d.padding_low, d.stride);
      outputs.axes.push_back(meeting.sparse);
      inputs.axes.push_back(meeting.dense);
    }
    visit(tap, outputs, inputs);
    for (carry = window.rank() - 1; carry >= 0 && ++tap[carry] == window[carry].size; --carry) {
      tap[carry] = 0;
    }
  }
}

Tensor select_all(Tensor tensor, int first_axis, const Shape& index) {
  for (const int64_t i : index) tensor = tensor.select(first_axis, i);
  return tensor;
}

}  // namespace ndops
