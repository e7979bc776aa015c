#include "ops/image/tensorflow_taps.h"

#include <algorithm>
#include <cmath>

#include "ops/image/resampling.h"

namespace ndops {
namespace {

FilterShape shape_of(ResizeMethod method, double stretch) {
  switch (method) {
    case ResizeMethod::bicubic:
      return {Filter::cubic, -0.5, stretch, Border::exclude};
    case ResizeMethod::gaussian:
      return {Filter::gaussian, 0, stretch, Border::exclude};
    case ResizeMethod::lanczos3:
      return {Filter::lanczos, 3, stretch, Border::exclude};
    case ResizeMethod::lanczos5:
      return {Filter::lanczos, 5, stretch, Border::exclude};
    case ResizeMethod::mitchellcubic:
      return {Filter::mitchell, 0, stretch, Border::exclude};
    default:
      return {Filter::triangle, 0, stretch, Border::exclude};
  }
}

}  // namespace

// Positions are float32, as TensorFlow's are: their rounding decides which element is nearest.
Taps TensorFlowResize::operator()(int64_t source_size, int64_t size) const {
  const int64_t shortening = align_corners && size > 1 ? 1 : 0;
  const float step =
      static_cast<float>(source_size - shortening) / static_cast<float>(size - shortening);
  const float shift = half_pixel_centers ? 0.5F : 0;
  const auto scaled = [&](int64_t i) { return (static_cast<float>(i) + shift) * step; };

  if (method == ResizeMethod::area) return area_taps(source_size, size, step);
  if (method == ResizeMethod::nearest) {
    return picking_taps(source_size, size,
                        [&](int64_t i) { return scaled(i) + (align_corners ? 0.5 : 0.0); });
  }
  if (method == ResizeMethod::bilinear && !antialias) {
    return filter_taps(source_size, size, {}, [&](int64_t i) { return scaled(i) - shift + 0.5; });
  }
  if (method == ResizeMethod::bicubic && !antialias) {
    constexpr double kTableSteps = 1024;  // TensorFlow looks its weights up.
    const FilterShape shape =
        half_pixel_centers ? shape_of(method, 1) : FilterShape{Filter::cubic, -0.75};
    return filter_taps(source_size, size, shape, [&](int64_t i) {
      return std::nearbyint((scaled(i) - shift) * kTableSteps) / kTableSteps + 0.5;
    });
  }
  const float inverse = 1 / (static_cast<float>(size) / static_cast<float>(source_size));
  return filter_taps(source_size, size, shape_of(method, antialias ? std::max(inverse, 1.0F) : 1),
                     [&](int64_t i) { return (static_cast<float>(i) + 0.5F) * inverse; });
}

}  // namespace ndops
