#pragma once

#include <span>

#include "core/axis_window.h"
#include "helpers/window/row_kernels.h"

namespace ndops::cpu {

/// Reduces a small window over [batch, height, width, channels] in one pass, whatever the distance
/// between pixels in either tensor, as when they are parts of a concat. False, with nothing done,
/// if the call is not of that kind. Both tensors have the kernels' dtype.
bool try_pixel_pass(const LaunchContext& context, const RowKernels& kernels, const Tensor& x,
                    std::span<const AxisWindow> axes, const Tensor& result);

}  // namespace ndops::cpu
