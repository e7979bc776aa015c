#pragma once

#include "ndops/op.h"

namespace ndops {

/// The most tensors in a variadic output. Their handles are outside the memory budget, and an empty
/// tensor's axis may be of any size.
inline constexpr int64_t kMaxParts = 1 << 20;

/// The types of an op that only moves the elements of x into its result.
inline void allow_any_dtype(OpBuilder& types) {
  types.allow("x", kAllDTypes).same("result", "x");
}

}  // namespace ndops
