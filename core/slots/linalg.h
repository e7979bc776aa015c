#pragma once

#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops::helpers {

/// Multiplies [batch..., m, k] by [batch..., k, n] into the contiguous [batch..., m, n]. All three
/// have the same dtype and batch axes, and none is empty. `a` and `b` have any strides.
NDOPS_API inline constinit HelperSlot<void(const Tensor& a, const Tensor& b, const Tensor& product)>
    matmul{"matmul", InCudaPlugin{}};

}  // namespace ndops::helpers
