#pragma once

#include "ndops/op.h"

namespace ndops {

/// The types of an op that only moves the elements of x into its result.
inline void allow_any_dtype(OpBuilder& types) {
  types.allow("x", kAllDTypes).same("result", "x");
}

}  // namespace ndops
