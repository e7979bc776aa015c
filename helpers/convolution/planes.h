#pragma once

#include "helpers/convolution/algorithm.h"

namespace ndops::cpu {

/// A depthwise convolution with vectors along the rows, so that channels-first images need no
/// change of layout. `weights` is [tap][output]. Returns false unless is_planar_filter().
bool convolve_planes(const LaunchContext& context, const Planes<float>& planes,
                     const float* weights);

}  // namespace ndops::cpu
