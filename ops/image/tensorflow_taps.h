#pragma once

#include "core/taps.h"

namespace ndops {

/// In the order of libnd4j's numbers for them.
enum class ResizeMethod : uint8_t {
  bilinear,
  nearest,
  bicubic,
  area,
  gaussian,
  lanczos3,
  lanczos5,
  mitchellcubic,
};

/// The options of TensorFlow's resizing kernels. Its version 2 always has half-pixel centres.
struct TensorFlowResize {
  ResizeMethod method = ResizeMethod::bilinear;
  bool align_corners = false;
  bool half_pixel_centers = true;
  bool antialias = false;

  Taps operator()(int64_t source_size, int64_t size) const;
};

}  // namespace ndops
