#pragma once

#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops::helpers {

/// Takes batches as the slots of factorization.h do, and refuses a matrix without a real root.
NDOPS_API inline constinit HelperSlot<void(const Tensor& a, const Tensor& root)> matrix_root{
    "matrix_root"};

}  // namespace ndops::helpers
