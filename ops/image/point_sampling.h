#pragma once

#include "core/slots/point_sampling.h"
#include "ndops/op.h"

// What the ops that sample at points share.

namespace ndops {

/// Lists the helpers that they all call.
OpBuilder& uses_point_sampling(OpBuilder& op);

/// A view or a copy of [batch, channels, spatial...] in `dtype`. Where there are enough channels to
/// fill vectors and enough `points` to repay a copy, the channels are adjacent.
Tensor sampled_source(const LaunchContext& context, const Tensor& images, DType dtype,
                      int64_t points);

inline SampledAxis sampled_axis(const Tensor& source, int axis) {
  return {source.dim(axis), source.strides()[axis]};
}

/// Refuses a result with elements if `images`, [batch, channels, spatial...], has no pixels.
void require_pixels(const Shape& images, const Shape& result);

/// [batch, point, channel] of a contiguous [batch, channel, points...].
Tensor points_then_channels(const Tensor& result);

}  // namespace ndops
