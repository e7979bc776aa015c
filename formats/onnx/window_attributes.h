#pragma once

#include <string>

#include "formats/onnx/node.h"

namespace ndops::onnx {

/// The attributes that ONNX's convolutions and poolings share, with their defaults filled in.
struct WindowAttributes {
  /// Without `weights`, kernel_shape is required.
  WindowAttributes(Node& node, Value x, Value weights = {});

  /// strides, dilations, padding and padding_mode as our ops take them, and channels first.
  Attributes for_op() const;

  int rank = 0;    ///< The number of spatial axes.
  IntList kernel;  ///< Empty if it is not known yet.
  IntList strides;
  IntList dilations;
  IntList pads;  ///< The amounts before each axis, and then those after.
  std::string padding_mode;
};

/// ONNX's Conv of these values, with the node's window attributes and its group. `bias` may be
/// left out.
Value add_convolution(Node& node, Value x, Value weights, Value bias);

}  // namespace ndops::onnx
