#pragma once

#include "ndops/launch_context.h"

namespace ndops::bench {

/// Times a burst of independent float32 multiply-adds on the widest vectors, with no loads or
/// stores, on each of the context's threads at once. Returns their floating-point operations a
/// second.
double measure_fma_peak(const LaunchContext& context);

}  // namespace ndops::bench
