#pragma once

#include "core/slots/reduce.h"

namespace ndops::cpu {

/// helpers::accumulate for sums of float32, which are common enough for kernels of their own.
void accumulate_float_sums(const LaunchContext& context, const helpers::Accumulation& accumulation,
                           const Tensor& x, const Tensor& result);

}  // namespace ndops::cpu
