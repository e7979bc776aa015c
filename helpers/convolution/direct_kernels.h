#pragma once

#include <span>

#include "helpers/convolution/algorithm.h"

namespace ndops::cpu {

/// Some output pixels to convolve with weights that are not in panels.
template <class T>
struct DirectJob {
  std::span<const blas::RowTile<T>> tiles;
  int64_t tap_count;
  Channels channels;
  const T* weights;
  blas::Output<T> output;
};

template <class T>
struct DirectKernels {
  /// Each output channel has its own input channel, and vectors run across both. The weights are
  /// [tap][output].
  void (*depthwise)(const DirectJob<T>& job);
  /// A dot product an output, with vectors across the input channels: for layers with too few
  /// outputs to fill a vector. The weights are [output][tap][input].
  void (*dot)(const DirectJob<T>& job);

  static DirectKernels best();
};

}  // namespace ndops::cpu
