#pragma once

#include "ndops/launch_context.h"

namespace ndops::cuda {

/// Replaces each of `size` numbers on the card with the sum of those before it.
void exclusive_sum(const LaunchContext& context, int64_t* numbers, int64_t size);

}  // namespace ndops::cuda
