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

bool all_static(const Ir& ir, const ValueIds& ids);
/// Whether all that a shape function reads is known.
inline bool has_known_inputs(const Ir& ir, const Node& node) {
  return all_static(ir, node.inputs) && !node.has_attribute_inputs();
}
/// Whether the node is an op whose attributes and whose inputs' and outputs' shapes are all known.
inline bool is_static_op(const Ir& ir, const Node& node) {
  return node.op->run != nullptr && has_known_inputs(ir, node) && all_static(ir, node.outputs);
}
/// Tensors with the dtypes and shapes of these static values.
std::vector<Tensor> stand_ins(const Ir& ir, const ValueIds& ids);

/// Whether the op needs the elements of this input, to prepare or to run.
inline bool reads_elements(const PortDef& port) {
  return !port.spec_only || port.prepared;
}

}  // namespace ndops::graph
