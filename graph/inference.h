#pragma once

#include <optional>
#include <vector>

#include "graph/ir.h"

namespace ndops::graph {

/// Checks a node that is about to join `ir`, brings its attributes and inputs into their one
/// standard form, and says what is known of its outputs.
std::vector<ValueInfo> infer(const Ir& ir, Node& node, int output_count, OnMisfit on_misfit);

/// The dtype of a node's output where shapes are unknown, by the first rule that fits: that of the
/// input which it is declared the same as; the only one allowed; the op's first dtype attribute;
/// the promotion of the inputs that allow the same dtypes as the output.
std::optional<DType> declared_dtype(const Ir& ir, const Node& node, size_t output);

/// Whether the op needs the elements of this input, to prepare or to run.
inline bool reads_elements(const PortDef& port) {
  return !port.spec_only || port.prepared;
}

}  // namespace ndops::graph
