#pragma once

#include <string>

#include "ndops/tensor.h"

namespace ndops::cli {

/// The dtype and shape, then all the values of a small tensor or the range of a large one.
std::string summarize(const Tensor& tensor);

}  // namespace ndops::cli
