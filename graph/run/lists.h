#pragma once

#include <span>

#include "graph/intrinsics.h"
#include "graph/ir.h"
#include "graph/run/datum.h"

namespace ndops::graph {

/// Runs a list op as docs/graphs.md describes it. It may take over its inputs.
Datum run_list_op(ListOp op, const Node& node, std::span<Datum> inputs,
                  const LaunchContext& context);

}  // namespace ndops::graph
