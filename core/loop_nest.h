#pragma once

#include <cstdint>
#include <span>

#include "ndops/small_vector.h"
#include "ndops/tensor.h"

namespace ndops {

/// An output and up to three inputs.
inline constexpr int kMaxOperands = 4;

/// One loop of a nest that walks several tensors together.
struct Loop {
  int64_t count;
  /// In elements, for each operand; 0 where it is broadcast.
  std::array<int64_t, kMaxOperands> strides;
};

/// Outermost first.
using LoopNest = SmallVector<Loop, 6>;

/// The fewest loops that visit the elements of operands[0], which is not empty, in the order of its
/// memory, with the other operands broadcast to it. Contiguous operands of one shape give a single
/// loop, and a single element gives none.
NDOPS_API LoopNest make_loop_nest(std::span<const Tensor* const> operands);

}  // namespace ndops
