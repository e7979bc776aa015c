#pragma once

#include "ndops/tensor.h"

namespace ndops::cuda {

/// Fills the int64 vector `order` with the rows' numbers, stably sorted by RowOrder.
void sort_rows(const LaunchContext& context, const Tensor& rows, const Tensor& order);

}  // namespace ndops::cuda
