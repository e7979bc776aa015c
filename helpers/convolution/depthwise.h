#pragma once

#include <cstdint>

#include "helpers/convolution/algorithm.h"

namespace ndops::cpu {

/// A row of a depthwise convolution's output.
template <class T>
struct DepthwiseRow {
  struct Line {
    const T* pixels;
    /// [column of the window][channel].
    const T* weights;
  };

  /// The rows of the window that lie over the input.
  std::span<const Line> lines;
  const Axis& across;
  int64_t pixel_stride;
  int64_t channels;
  const blas::Output<T>& output;
  int64_t first_pixel;
};

template <class T>
using DepthwiseKernel = void (*)(const DepthwiseRow<T>& row);

/// The kernel that slides `window` along a row with its inputs in registers, or null if there is
/// none for it.
template <class T>
DepthwiseKernel<T> sliding_depthwise_kernel(const WindowDimension& window);

}  // namespace ndops::cpu
