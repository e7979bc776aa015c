#pragma once

#include <span>

#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops::helpers {

/// Copies between tensors of one dtype and shape that do not overlap. Both may have any strides.
NDOPS_API inline constinit HelperSlot<void(const Tensor& source, const Tensor& target)> copy{
    "copy", InCudaPlugin{}};

/// Converts each element as convert_element() does, into a contiguous target. No strings.
NDOPS_API inline constinit HelperSlot<void(const Tensor& source, const Tensor& target)> convert{
    "convert", InCudaPlugin{}};

/// Applies the functor at index `functor` of functors::All. The inputs have any strides and
/// broadcast to the contiguous output's shape; `common` is their promoted dtype.
NDOPS_API inline constinit HelperSlot<void(
    int functor, DType common, std::span<const Tensor* const> inputs, const Tensor& output)>
    elementwise{"elementwise", InCudaPlugin{}};

}  // namespace ndops::helpers
