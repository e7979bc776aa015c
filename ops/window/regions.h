#pragma once

#include <cstdint>

#include "ndops/op.h"

// Views and fills from which ops that only move or combine whole regions are composed. They need
// no kernel of their own, so they run on every device.

namespace ndops {

/// Evenly spaced indices along an axis.
struct AxisRegion {
  int64_t start;
  int64_t count;
  int64_t step;
};

/// An AxisRegion for each of some consecutive axes.
struct Region {
  int first_axis;
  SmallVector<AxisRegion, 6> axes{};

  bool empty() const;
  Tensor of(Tensor tensor) const;
};

/// Where index i of a row of `sparse_size` meets index offset + i * step of one of `dense_size`.
struct Meeting {
  AxisRegion sparse;
  AxisRegion dense;
};
Meeting meet(int64_t sparse_size, int64_t dense_size, int64_t offset, int64_t step);

/// Sets all of `target` outside `region` to the scalar `value`, and perhaps the region too.
void fill_outside(const LaunchContext& context, const Tensor& target, const Region& region,
                  const Tensor& value);

/// For each tap of a window without holes, in row-major order: the outputs for which that tap is
/// inside the input, and the elements that it meets there. The window starts at `first_axis`.
void for_each_tap(
    const Window& window, const Shape& input, int first_axis,
    FunctionRef<void(const Shape& tap, const Region& outputs, const Region& inputs)> visit);

/// `tensor` at `index` along the axes from `first_axis` on, which are dropped.
Tensor select_all(Tensor tensor, int first_axis, const Shape& index);

}  // namespace ndops
