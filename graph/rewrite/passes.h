#pragma once

#include <cstdint>

#include "graph/rewrite/editor.h"

// Rewrites that walk the whole graph instead of matching a pattern. Each takes a compact graph,
// records its replacements, and returns how many it made.

namespace ndops::graph {

/// Replaces what follows from constants and known shapes by its value.
int64_t fold_constants(Editor& graph);
/// Keeps one of any nodes with the same op, attributes and inputs.
int64_t merge_common_nodes(Editor& graph);
/// Drops nodes that change nothing, and gives each of the rest one spelling, which patterns expect.
int64_t simplify(Editor& graph);
/// Turns conv2d, deconv2d and their like into `convolution` between permutations.
int64_t lower_convolutions(Editor& graph);
/// Moves permutations down through the ops that can work in any order of axes, until they cancel.
int64_t cancel_transposes(Editor& graph);
/// Lets a concat extend an earlier one of all its parts but the last, so that no part is copied.
int64_t nest_concats(Editor& graph);
/// Makes one node of each run of float32 elementwise ops, batch norm with constants among them.
int64_t fuse_elementwise(Editor& graph);

}  // namespace ndops::graph
