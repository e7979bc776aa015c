#include "graph/run/stages.h"

#include <algorithm>
#include <utility>

#include "core/invocation.h"
#include "graph/intrinsics.h"

namespace ndops::graph {
namespace {

enum class Role : uint8_t {
  /// Does not depend on the entry.
  before,
  /// An expect_shape whose result is still open, and which follows no other.
  entry,
  inside,
  /// Depends on the entry, but also on another open shape, which would multiply the plans.
  after,
};

/// By node. Entries among `settled` are passed over.
std::vector<Role> roles_of(const Ir& ir, const std::vector<bool>& settled) {
  std::vector<Role> roles(ir.node_count(), Role::before);
  for (NodeId id = 0; id < ir.node_count(); ++id) {
    const Node& node = ir.node(id);
    bool follows = false;
    bool is_held_back = false;
    for (const ValueId input : node.inputs) {
      if (input == kNoValue) continue;
      const Role role = roles[ir.value(input).producer];
      follows |= role != Role::before;
      is_held_back |=
          role == Role::after || (role == Role::before && !ir.value(input).type.is_static());
    }
    if (follows) {
      roles[id] = is_held_back ? Role::after : Role::inside;
    } else if (node.op == &intrinsics().expect_shape && !settled[id] &&
               !ir.value(node.outputs[0]).type.is_static()) {
      roles[id] = Role::entry;
    }
  }
  return roles;
}

/// Adds a stage that computes what the nodes `inside` do, and has it replace them.
void add_stage(Ir& ir, const std::vector<Role>& roles) {
  const auto is_inside = [&](ValueId id) {
    return id != kNoValue && roles[ir.value(id).producer] == Role::inside;
  };
  std::vector<bool> leaves(ir.value_count());
  for (const ValueId id : ir.results) leaves[id] = is_inside(id);
  for (NodeId id = 0; id < ir.node_count(); ++id) {
    for (const ValueId input : ir.node(id).inputs) {
      if (roles[id] != Role::inside && is_inside(input)) leaves[input] = true;
    }
  }

  Ir body(ir.pool());
  Node stage{.op = &intrinsics().stage};
  ValueIds moved(ir.value_count(), kNoValue);
  ValueIds replaced;
  for (NodeId id = 0; id < ir.node_count(); ++id) {
    if (roles[id] != Role::inside) continue;
    Node copy = ir.node(id);
    for (ValueId& input : copy.inputs) {
      if (input == kNoValue) continue;
      if (moved[input] == kNoValue) {
        stage.inputs.push_back(input);
        moved[input] = body.parameters.emplace_back(body.add_placeholder(ir.value(input).type));
      }
      input = moved[input];
    }
    const ValueIds outputs = copy.outputs;
    const Node& added =
        body.add(std::move(copy), static_cast<int>(outputs.size()), OnMisfit::defer);
    for (size_t k = 0; k < outputs.size(); ++k) {
      moved[outputs[k]] = added.outputs[k];
      if (!leaves[outputs[k]]) continue;
      replaced.push_back(outputs[k]);
      body.results.push_back(added.outputs[k]);
    }
  }
  stage.bodies.push_back(std::make_shared<Ir>(std::move(body)));
  const ValueIds results = ir.add(std::move(stage)).outputs;
  for (size_t k = 0; k < results.size(); ++k) ir.replace(replaced[k], results[k]);
  ir.compact();
}

}  // namespace

bool is_layer(const Node& node) {
  if (node.op == nullptr) return false;
  const std::string& family = node.op->family;
  const auto has_layers = [](const auto& body) {
    return std::ranges::any_of(body->nodes(), is_layer);
  };
  return family == "convolution" || family == "attention" || family == "recurrent" ||
         node.op->name == "matmul" || std::ranges::any_of(node.bodies, has_layers);
}

void split_off_stages(Ir& ir) {
  std::vector<bool> settled(ir.node_count());
  for (;;) {
    const std::vector<Role> roles = roles_of(ir, settled);
    if (std::ranges::count(roles, Role::entry) == 0) return;
    bool is_worth_it = false;
    for (NodeId id = 0; id < ir.node_count(); ++id) {
      const Node& node = ir.node(id);
      if (roles[id] == Role::entry) settled[id] = true;
      is_worth_it |= roles[id] == Role::inside && node.op != &intrinsics().stage && is_layer(node);
    }
    if (!is_worth_it) continue;
    add_stage(ir, roles);
    settled.assign(ir.node_count(), false);
  }
}

bool is_only_decoded(const Ir& ir, ValueId id) {
  bool is_decoded = false;
  for (const Node& node : ir.nodes()) {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (node.inputs[i] != id) continue;
      if (detail::port_at(node.op->inputs, i).layout != Layout::encoded) return false;
      is_decoded = true;
    }
  }
  return is_decoded;
}

}  // namespace ndops::graph
