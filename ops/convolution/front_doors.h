#pragma once

#include <optional>
#include <vector>

#include "core/slots/convolution.h"

namespace ndops {

/// A permutation of the axes, and then a new shape.
struct Rearrangement {
  Shape axes;
  Shape shape;
};

/// What a call of conv2d, deconv2d, depthwise_conv2d or the like is, as a channels-last
/// convolution.
struct FrontDoorCall {
  ConvolutionSpec spec;
  /// From the call's weights to the spec's.
  std::vector<Rearrangement> weight_steps;
};

/// Nothing for any other op, and for separable_conv2d, which is two convolutions.
std::optional<FrontDoorCall> describe_front_door(const OpDef& op, const OpArguments& arguments);

}  // namespace ndops
