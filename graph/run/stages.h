#pragma once

#include "graph/ir.h"

// A plan is made for exact shapes, but those after a decoder or a selection are known only when it
// runs. A network that sits behind such an op becomes a stage: a sub-graph with plans of its own,
// for the shapes that it meets.

namespace ndops::graph {

/// Whether the node gains so much from a plan that it is worth one for each new shape.
bool is_layer(const Node& node);

/// Moves into a stage the nodes that would have known shapes if the expect_shape nodes before them
/// had, provided that there are layers among them.
void split_off_stages(Ir& ir);

/// Whether only decoders read the value. A file's length then changes nothing in a plan.
bool is_only_decoded(const Ir& ir, ValueId id);

}  // namespace ndops::graph
