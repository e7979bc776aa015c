#pragma once

#include <cstdint>
#include <span>

#include "graph/ir.h"

namespace ndops::graph {

struct SpliceOptions {
  OnMisfit on_misfit = OnMisfit::refuse;
  /// Whether an `if` with a constant condition gives way to the branch that it takes.
  bool takes_known_branches = false;
};

/// Adds to `target` the nodes of `source` that `wanted` needs, with `arguments` for its parameters,
/// and checks them again with whatever more is known there. Returns the new id of each of the
/// source's values, or kNoValue. An argument that is not needed may be kNoValue.
ValueIds splice(Ir& target, const Ir& source, std::span<const ValueId> arguments,
                std::span<const ValueId> wanted, const SpliceOptions& options = {});

}  // namespace ndops::graph
