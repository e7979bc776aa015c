#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ndops/op.h"

namespace ndops {

enum class WeightFormat : uint8_t { hwio, oihw, ohwi };

template <>
struct Choices<WeightFormat> {
  static constexpr std::string_view kName = "WeightFormat";
  static constexpr std::array kValues{"hwio", "oihw", "ohwi"};
};

/// A front door's weights as [spatial..., i, o], whatever their weight_format.
class HwioWeights {
 public:
  HwioWeights(const OpArguments& op, std::string_view name, int spatial_rank) {
    const Shape& given = op.input(name).shape;
    REQUIRE_TRUE(given.size() == spatial_rank + 2, "{} must have rank {}, got shape {}", name,
                 spatial_rank + 2, given);
    const auto format = op.attr<WeightFormat>("weight_format");
    const int first_spatial = format == WeightFormat::hwio   ? 0
                              : format == WeightFormat::ohwi ? 1
                                                             : 2;
    for (int axis = 0; axis < spatial_rank; ++axis) axes_.push_back(first_spatial + axis);
    axes_.push_back(format == WeightFormat::oihw ? 1 : first_spatial + spatial_rank);
    axes_.push_back(format == WeightFormat::hwio ? spatial_rank + 1 : 0);
    for (const int64_t axis : axes_) shape_.push_back(given[axis]);
  }

  static OpBuilder& declare_attribute(OpBuilder& builder) {
    return builder.attr("weight_format", WeightFormat::hwio,
                        "The order of the weights' axes, where hw stands for all spatial ones. "
                        "TensorFlow uses hwio, and PyTorch and ONNX oihw.");
  }

  /// The permutation of the given weights that has this order.
  const Shape& axes() const { return axes_; }
  const Shape& shape() const { return shape_; }
  Shape kernel() const { return Shape(std::span(shape_).first(shape_.size() - 2)); }
  int64_t inputs() const { return shape_[shape_.size() - 2]; }
  int64_t outputs() const { return shape_.back(); }
  /// The kernel's sizes followed by `channels`.
  Shape shape_with(const Shape& channels) const {
    Shape all = kernel();
    for (const int64_t size : channels) all.push_back(size);
    return all;
  }

  Tensor view(const Tensor& weights) const { return weights.permute(axes_); }

 private:
  Shape axes_;
  Shape shape_;
};

}  // namespace ndops
