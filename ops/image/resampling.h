#pragma once

#include <vector>

#include "core/slots/resampling.h"
#include "ndops/op.h"

// What the resizing ops share: each turns its attributes into taps, and the engine does the rest.

namespace ndops {

struct AxisTaps {
  int axis;
  Taps taps;
};

/// Resamples some axes of `source`, which is not empty, into `target`. That has any strides, and
/// the dtype of `source` or float32. Integers are rounded and saturate.
void resample_axes(const LaunchContext& context, const Tensor& source, std::vector<AxisTaps> axes,
                   const Tensor& target, Rounding rounding = Rounding::natural);

/// Lists what resample_axes() calls.
OpBuilder& uses_resampling(OpBuilder& op);

/// Refuses a negative size, and one that would have to be made from nothing.
void require_resizable(const Shape& shape, int axis, int64_t size);

/// The axis of the height in [H, W], [H, W, C] or [N, H, W, C]. Refuses any other rank.
int height_axis(const TensorSpec& image);

/// The shape of such an image with `size` as its height and width.
Shape resized_shape(const TensorSpec& image, const IntList& size);

/// Resamples such an image by taps_of(source size, size) for its height and its width.
void resample_image(const LaunchContext& context, const Tensor& image,
                    FunctionRef<Taps(int64_t, int64_t)> taps_of, const Tensor& target,
                    Rounding rounding = Rounding::natural);

/// Taps with the edges of the source and the target aligned.
Taps centred_taps(int64_t source_size, int64_t size, const FilterShape& shape);

/// Each output is the mean of the `step` inputs that it covers, parts included.
Taps area_taps(int64_t source_size, int64_t size, double step);

}  // namespace ndops
