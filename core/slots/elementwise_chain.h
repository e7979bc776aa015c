#pragma once

#include <array>
#include <span>

#include "core/slots/elementwise.h"

namespace ndops::helpers {

/// One functor of a chain, and where each of its arguments comes from.
struct ChainLink {
  /// The result of the link before.
  static constexpr int kPrevious = -1;

  FunctorCall functor;
  int arity;
  /// kPrevious, or a position among the chain's inputs.
  std::array<int, 2> operands;
};

/// Applies the links in turn, a block at a time, so that only the last result goes to memory. All
/// tensors are float32 with any strides, and up to three inputs broadcast to the output.
NDOPS_API inline constinit HelperSlot<void(
    std::span<const ChainLink> links, std::span<const Tensor* const> inputs, const Tensor& output)>
    elementwise_chain{"elementwise_chain"};

}  // namespace ndops::helpers
