#pragma once

#include <span>

#include "core/functors/functor.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops::helpers {

/// Copies between tensors of one dtype and shape that do not overlap. Both may have any strides.
NDOPS_API inline constinit HelperSlot<void(const Tensor& source, const Tensor& target)> copy{
    "copy", InCudaPlugin{}};

/// Converts each element as convert_element() does, into a contiguous target. No strings.
NDOPS_API inline constinit HelperSlot<void(const Tensor& source, const Tensor& target)> convert{
    "convert", InCudaPlugin{}};

/// Copies the bytes of a contiguous tensor into another of as many bytes. No strings.
NDOPS_API inline constinit HelperSlot<void(const Tensor& source, const Tensor& target)> copy_bytes{
    "copy_bytes", InCudaPlugin{}};

/// An entry of functors::All, with its parameters.
struct FunctorCall {
  FunctorCall(int functor_index, functors::Parameters given = {})
      : index(functor_index), parameters(given) {}

  int index;
  functors::Parameters parameters;
};

/// Applies a functor to inputs that broadcast to the output's shape; all have any strides. The
/// inputs are converted to the compute type of `common`, and the results to the output's dtype.
NDOPS_API inline constinit HelperSlot<void(const FunctorCall& functor, DType common,
                                           std::span<const Tensor* const> inputs,
                                           const Tensor& output)>
    elementwise{"elementwise", InCudaPlugin{}};

}  // namespace ndops::helpers
