#pragma once

#include <vector>

#include "formats/onnx/protos.h"

namespace ndops::onnx {

/// The graph's nodes, each after those whose outputs it or its sub-graphs use, and otherwise in the
/// file's order. Refuses a cycle.
std::vector<const NodeProto*> sorted_nodes(const GraphProto& graph);

}  // namespace ndops::onnx
