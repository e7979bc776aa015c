#pragma once

#include <array>
#include <string_view>

#include "ndops/op_def.h"

// Several elementwise ops as one, which the optimiser makes. It is in no registry.

namespace ndops {

inline constexpr int kMaxChainInputs = 3;
inline constexpr int kMaxChainLinks = 16;

/// Takes float32 inputs. `ops` names the links, with commas between. For each link, `operands` has
/// an input's position or -1, the link before, for each argument, and `parameters` has two numbers.
const OpDef& elementwise_chain_op();

/// The attributes that give a link's two parameters, or null if no link has this name. Links are
/// named as their ops are, and gelu's approximation is gelu_tanh.
const std::array<std::string_view, 2>* chain_parameters(std::string_view link);

}  // namespace ndops
