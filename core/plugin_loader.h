#pragma once

#include "core/backend.h"

namespace ndops {

/// Loads the CUDA plug-in for good, or throws the reason that it cannot be used.
const Plugin& load_cuda_plugin();

}  // namespace ndops
