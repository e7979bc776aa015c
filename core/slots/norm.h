#pragma once

#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

// All tensors of a call are contiguous, not empty, and either float32 or float64. `result` has the
// size of `x`, and may be the same tensor.

namespace ndops::helpers {

/// Along the middle axis of [outer, length, inner].
NDOPS_API inline constinit HelperSlot<void(const Tensor& x, bool logarithm, const Tensor& result)>
    softmax{"softmax", InCudaPlugin{}};

/// The last step of a normalisation: (x - mean) / sqrt(variance + epsilon) * scale + bias.
struct Rescaling {
  double epsilon;
  /// Either may be undefined.
  Tensor scale;
  Tensor bias;
};

/// Normalises each row of [rows, length] by its own moments, with a scale and a bias for each
/// column. Unless `centres`, the mean is taken to be 0.
NDOPS_API inline constinit HelperSlot<void(const Tensor& x, bool centres,
                                           const Rescaling& rescaling, const Tensor& result)>
    normalize_rows{"normalize_rows", InCudaPlugin{}};

/// Normalises [batch, outer, channels, inner] with a scale and a bias for each channel. `mean` and
/// `variance` are [batch, groups], where a group is a run of channels / groups channels.
NDOPS_API inline constinit HelperSlot<void(const Tensor& x, const Tensor& mean,
                                           const Tensor& variance, const Rescaling& rescaling,
                                           const Tensor& result)>
    normalize_channels{"normalize_channels", InCudaPlugin{}};

}  // namespace ndops::helpers
