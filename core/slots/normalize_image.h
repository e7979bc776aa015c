#pragma once

#include "core/pixel_types.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

/// Channel c of a result is factors[c] * x + offsets[c], where x is the source's channel c, or
/// with `reverses` its channel c from the end.
struct ChannelScaling {
  static constexpr int kMaxChannels = 4;

  float factors[kMaxChannels];
  float offsets[kMaxChannels];
  bool reverses;
};

}  // namespace ndops

namespace ndops::helpers {

/// From uint8 or float32 [batch, height, width, channels] to float32 of that shape, or to
/// [batch, channels, height, width] if `planar`. Both are contiguous and not empty.
NDOPS_API inline constinit HelperSlot<void(const Tensor& images, const ChannelScaling& scaling,
                                           bool planar, const Tensor& result)>
    normalize_image{"normalize_image", InCudaPlugin{}};

}  // namespace ndops::helpers
