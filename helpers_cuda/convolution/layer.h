#pragma once

#include <cstdint>

#include "core/slots/convolution.h"

namespace ndops::cuda {

/// A prepared convolution. Its tensors are contiguous, and float32 unless the spec says float64.
struct Layer {
  ConvolutionSpec spec;
  int64_t taps;
  /// The channels of each group.
  int64_t inputs;
  int64_t outputs;
  /// [taps..., inputs, groups * outputs], in the order in which they apply; or winograd_weights().
  Tensor weights{};
  Tensor bias{};

  /// Whether each output reads its own pixel and no other.
  bool is_pointwise() const;
};

struct LayerCall {
  const LaunchContext& context;
  const Layer& layer;
  const Tensor& x;
  const Tensor& residual;
  const Tensor& y;

  /// How many of `count` items to take at a time, when each needs `elements` of scratch.
  int64_t chunk_size(int64_t count, int64_t elements) const;
};

void convolve_directly(const LayerCall& call);
void convolve_by_gemm(const LayerCall& call);
void convolve_by_winograd(const LayerCall& call);

/// `plain`, [3, 3, inputs, groups * outputs], as [points, groups, inputs, outputs] for the spec's
/// Winograd algorithm.
Tensor winograd_weights(const LaunchContext& context, const Layer& layer, const Tensor& plain);

}  // namespace ndops::cuda
