#pragma once

#include "ndops/window.h"

namespace ndops {

/// Whether the CPU runs a float32 depthwise layer with this window, and no residual, on
/// channels-first images as they lie. The kernel and the planner must agree on it.
inline bool is_planar_filter(const WindowDimension& down, const WindowDimension& across) {
  const auto is_plain = [](const WindowDimension& axis) {
    return axis.stride == 1 && axis.base_dilation == 1 && axis.window_dilation == 1;
  };
  return is_plain(down) && is_plain(across) && down.size == across.size &&
         (down.size == 3 || down.size == 5);
}

}  // namespace ndops
