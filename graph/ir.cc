#include "graph/ir.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/invocation.h"
#include "core/limits.h"
#include "graph/inference.h"
#include "graph/intrinsics.h"

namespace ndops::graph {

namespace {

/// How many plain nodes it counts as. A few bytes of a file can give a node a million outputs or a
/// long list, and the limit on nodes is all that bounds the memory for those.
int64_t weight_of(const Node& node, size_t outputs) {
  constexpr size_t kPlainNodeBytes = 512;
  size_t bytes = node.label.size() + node.inputs.size() * sizeof(ValueId);
  for (const Attribute& attribute : node.attributes) {
    std::visit(
        [&](const auto& held) {
          if constexpr (requires { held.data(); }) bytes += held.size() * sizeof(*held.data());
        },
        attribute.value);
  }
  return static_cast<int64_t>(std::max<size_t>(outputs, 1) + bytes / kPlainNodeBytes);
}

}  // namespace

const AttrValue* Node::find_attribute(std::string_view name) const {
  for (const Attribute& given : attributes) {
    if (given.name == name) return &given.value;
  }
  for (const AttrDef& declared : op->attributes) {
    if (declared.name == name) return declared.default_value ? &*declared.default_value : nullptr;
  }
  fail(ErrorCode::invalid_argument, "{} has no attribute '{}'", op->name, name);
}

bool Node::has_attribute_inputs() const {
  for (size_t i = 0; i < std::min(inputs.size(), op->inputs.size()); ++i) {
    if (op->inputs[i].sets_attribute && inputs[i] != kNoValue) return true;
  }
  return false;
}

const Node& Ir::append(Node node, std::vector<ValueInfo> outputs) {
  const int64_t weight = weight_ + weight_of(node, outputs.size());
  require_within(Limit::nodes, weight, "the number of nodes");
  weight_ = weight;
  node.outputs.clear();
  for (ValueInfo& output : outputs) {
    output.producer = node_count();
    output.port = static_cast<int>(node.outputs.size());
    node.outputs.push_back(value_count());
    values_.push_back(std::move(output));
  }
  return nodes_.emplace_back(std::move(node));
}

ValueId Ir::add_placeholder(ValueType type, std::string label) {
  return append({.op = &intrinsics().placeholder, .label = std::move(label)},
                {{.type = std::move(type)}})
      .outputs[0];
}

ValueId Ir::add_constant(ConstantPtr constant) {
  const ValueType type{constant->spec().dtype, constant->spec().shape};
  return append({.op = &intrinsics().constant}, {{.type = type, .constant = std::move(constant)}})
      .outputs[0];
}

const Node& Ir::add(Node node, int output_count, OnMisfit on_misfit) {
  std::vector<ValueInfo> outputs =
      detail::naming_op(*node.op, [&] { return infer(*this, node, output_count, on_misfit); });
  return append(std::move(node), std::move(outputs));
}

std::vector<bool> Ir::nodes_needed_for(std::span<const ValueId> wanted) const {
  std::vector<bool> needed(nodes_.size());
  for (const ValueId id : wanted) needed[value(id).producer] = true;
  for (NodeId id = node_count() - 1; id >= 0; --id) {
    if (!needed[id]) continue;
    for (const ValueId input : node(id).inputs) {
      if (input != kNoValue) needed[value(input).producer] = true;
    }
  }
  return needed;
}

Ir Ir::extract(NodeId first, const ValueIds& inner, const ValueIds& wanted, ValueIds& captured) {
  Ir body(pool_);
  std::unordered_map<ValueId, ValueId> moved;
  const auto add_parameter = [&](ValueId outer) {
    return moved[outer] = body.parameters.emplace_back(body.add_placeholder(value(outer).type));
  };
  const auto inside = [&](ValueId outer) {
    if (outer == kNoValue) return kNoValue;
    if (const auto found = moved.find(outer); found != moved.end()) return found->second;
    captured.push_back(outer);
    return add_parameter(outer);
  };
  for (const ValueId id : inner) add_parameter(id);
  for (const ValueId id : captured) add_parameter(id);

  for (NodeId id = first; id < node_count(); ++id) {
    if (nodes_[id].op == &intrinsics().constant) continue;
    Node node = std::exchange(nodes_[id], {});
    if (node.op == nullptr || node.op == &intrinsics().placeholder) continue;
    std::ranges::transform(node.inputs, node.inputs.begin(), inside);
    std::vector<ValueInfo> outputs;
    for (const ValueId output : node.outputs) {
      moved[output] = body.value_count() + static_cast<ValueId>(outputs.size());
      outputs.push_back({.type = value(output).type});
    }
    body.append(std::move(node), std::move(outputs));
  }
  for (const ValueId id : wanted) body.results.push_back(inside(id));
  return body;
}

void Ir::replace(ValueId replaced, ValueId replacement) {
  replacements_.resize(values_.size(), kNoValue);
  if (replaced != replacement) replacements_[replaced] = replacement;
}

void Ir::compact() {
  const auto refuse_cycle = [] { fail(ErrorCode::invalid_argument, "a value depends on itself"); };
  replacements_.resize(values_.size(), kNoValue);
  const auto current = [&](ValueId id) {
    ValueId last = id;
    for (size_t steps = 0; replacements_[last] != kNoValue; last = replacements_[last]) {
      if (++steps > values_.size()) refuse_cycle();
    }
    while (id != last) id = std::exchange(replacements_[id], last);
    return last;
  };

  Ir fresh(pool_);
  fresh.nodes_.reserve(nodes_.size());
  fresh.values_.reserve(values_.size());
  ValueIds moved(values_.size(), kNoValue);
  std::vector<bool> entered(nodes_.size());
  // Depth first, so that each value is made shortly before its use and is still in cache.
  std::vector<std::pair<NodeId, size_t>> path;
  const auto enter = [&](ValueId id) {
    const NodeId node = value(id).producer;
    if (entered[node]) refuse_cycle();
    entered[node] = true;
    path.emplace_back(node, 0);
  };
  const auto move_with_inputs = [&](ValueId root) {
    if (moved[root] == kNoValue) enter(root);
    while (!path.empty()) {
      auto& [id, next] = path.back();
      Node& node = nodes_[id];
      if (next == node.inputs.size()) {
        for (ValueId& output : node.outputs) {
          fresh.values_.push_back(std::move(values_[output]));
          fresh.values_.back().producer = fresh.node_count();
          output = moved[output] = fresh.value_count() - 1;
        }
        fresh.weight_ += weight_of(node, node.outputs.size());
        fresh.nodes_.push_back(std::move(node));
        path.pop_back();
      } else if (node.inputs[next] == kNoValue) {
        ++next;
      } else if (const ValueId input = current(node.inputs[next]); moved[input] == kNoValue) {
        enter(input);
      } else {
        node.inputs[next++] = moved[input];
      }
    }
    return moved[root];
  };
  for (const ValueId id : parameters) fresh.parameters.push_back(move_with_inputs(id));
  for (const ValueId id : results) fresh.results.push_back(move_with_inputs(current(id)));
  *this = std::move(fresh);
}

}  // namespace ndops::graph
