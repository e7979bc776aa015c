#pragma once

#include "ndops/dtype.h"

namespace ndops {

/// The dtypes that kernels for pictures are compiled for.
inline constexpr DTypeSet kPixelTypes{DType::uint8, DType::float32};

}  // namespace ndops
