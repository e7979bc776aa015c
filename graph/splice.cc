#include "graph/splice.h"

#include <utility>

#include "graph/intrinsics.h"

namespace ndops::graph {
namespace {

ValueIds add_copy(Ir& target, Node node, const SpliceOptions& options) {
  if (node.op == &intrinsics().if_else && options.takes_known_branches) {
    const ConstantPtr condition = target.value(node.inputs[0]).constant;
    if (condition && element_count(condition->spec().shape) == 1) {
      const Ir& branch = *node.bodies[*condition->get()->data<bool>() ? 0 : 1];
      const ValueIds moved =
          splice(target, branch, std::span(node.inputs).subspan(1), branch.results, options);
      ValueIds results;
      for (const ValueId id : branch.results) results.push_back(moved[id]);
      return results;
    }
  }
  const auto output_count = static_cast<int>(node.outputs.size());
  return target.add(std::move(node), output_count, options.on_misfit).outputs;
}

}  // namespace

ValueIds splice(Ir& target, const Ir& source, std::span<const ValueId> arguments,
                std::span<const ValueId> wanted, const SpliceOptions& options) {
  ValueIds moved(source.value_count(), kNoValue);
  for (size_t i = 0; i < source.parameters.size(); ++i) moved[source.parameters[i]] = arguments[i];
  const std::vector<bool> needed = source.nodes_needed_for(wanted);
  for (NodeId id = 0; id < source.node_count(); ++id) {
    const Node& node = source.node(id);
    if (!needed[id]) continue;
    if (node.op == &intrinsics().placeholder) {
      REQUIRE_TRUE(moved[node.outputs[0]] != kNoValue, "the input '{}' is needed but not given",
                   node.label);
    } else if (node.op == &intrinsics().constant) {
      moved[node.outputs[0]] = target.add_constant(source.value(node.outputs[0]).constant);
    } else {
      Node copy = node;
      for (ValueId& input : copy.inputs) {
        if (input != kNoValue) input = moved[input];
      }
      const ValueIds outputs =
          naming_node(node, [&] { return add_copy(target, std::move(copy), options); });
      for (size_t k = 0; k < outputs.size(); ++k) moved[node.outputs[k]] = outputs[k];
    }
  }
  return moved;
}

}  // namespace ndops::graph
