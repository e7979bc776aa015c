#include "formats/samediff/wiring.h"

#include <algorithm>

#include "core/text.h"
#include "formats/samediff/op_names.h"

namespace ndops::samediff {
namespace {

using dataflow::Kind;
using dataflow::Port;

constexpr int64_t kMerge = 60;

/// ND4J's whileLoop leaves a merge of zero and itself, for a count of turns that never advances.
bool is_idle_counter(const Operation& operation) {
  return operation.type == OpType::logic && operation.number == kMerge &&
         operation.inputs.size() == 2 && operation.inputs[1].first == operation.id;
}

Kind kind_of(const Operation& operation) {
  if (is_idle_counter(operation)) return Kind::identity;
  if (operation.type == OpType::custom && operation.inputs.size() == 1 &&
      custom_op_name(operation) == "identity") {
    return Kind::identity;
  }
  if (operation.type != OpType::logic) return Kind::ordinary;
  switch (operation.number) {
    case 30:
      return Kind::switch_on;
    case kMerge:
      return Kind::merge;
    case 70:
      return Kind::identity;  // loop_cond
    case 80:
      return Kind::next_iteration;
    case 90:
      return Kind::exit;
    case 100:
      return Kind::enter;
    default:
      return Kind::ordinary;
  }
}

std::string loop_of(const Operation& enter) {
  const auto name = enter.texts.find("frameName");
  if (name != enter.texts.end()) return std::string(name->second);
  return enter.integers.empty() ? "" : std::to_string(enter.integers[0]);
}

/// Java gives a list's first write the handle in place of the flow. If several writes have it,
/// only the order of the nodes relates them, and their rule refuses that.
void start_flows(Wiring& wiring) {
  const auto is_op = [&](int id, std::string_view name) {
    const Operation* operation = wiring.operation(id);
    return operation != nullptr && operation->type == OpType::custom &&
           custom_op_name(*operation) == name;
  };
  std::map<int, std::vector<Port*>> first_flows;
  for (int id = 0; id < std::ssize(wiring.nodes); ++id) {
    std::vector<Port>& inputs = wiring.nodes[id].inputs;
    if (inputs.size() == 4 && inputs[3].index == 0 && is_op(inputs[3].node, "create_list") &&
        (is_op(id, "write_list") || is_op(id, "scatter_list"))) {
      first_flows[inputs[3].node].push_back(&inputs[3]);
    }
  }
  for (const auto& [list, flows] : first_flows) {
    if (flows.size() == 1) flows[0]->index = 1;
  }
}

/// The strings of the list that has this key in a JSON text; none if it is null or absent.
std::vector<std::string_view> listed_names(std::string_view json, std::string_view key) {
  const size_t at = json.find(fmt::format("\"{}\"", key));
  const size_t start = json.find_first_of("[,}", at);
  if (start == std::string_view::npos || json[start] != '[') return {};
  const auto pieces = split(json.substr(start, json.find(']', start) - start), '"');
  std::vector<std::string_view> names;
  for (size_t k = 1; k < pieces.size(); k += 2) names.push_back(pieces[k]);
  return names;
}

/// The losses, the labels, the idle counters, and all that is computed from them.
std::vector<bool> no_part_of_predictions(const Wiring& wiring) {
  std::vector<std::vector<int>> users(wiring.nodes.size());
  std::vector<int> pending;
  for (int id = 0; id < std::ssize(users); ++id) {
    for (const Port input : wiring.nodes[id].inputs) users[input.node].push_back(id);
    const Operation* operation = wiring.operation(id);
    if (operation != nullptr && is_idle_counter(*operation)) pending.push_back(id);
  }
  const std::string_view config = wiring.source.training_config;
  for (const auto& names : {wiring.source.losses, listed_names(config, "dataSetLabelMapping"),
                            listed_names(config, "dataSetLabelMaskMapping")}) {
    for (const std::string_view name : names) {
      const auto port = wiring.ports.find(name);
      if (port != wiring.ports.end()) pending.push_back(port->second.node);
    }
  }
  std::vector<bool> marked(users.size());
  while (!pending.empty()) {
    const int id = pending.back();
    pending.pop_back();
    if (marked[id]) continue;
    marked[id] = true;
    pending.insert(pending.end(), users[id].begin(), users[id].end());
  }
  return marked;
}

std::vector<std::string_view> unused_names(const Wiring& wiring, std::vector<bool> left_out) {
  const std::vector<bool> ignored = left_out;
  for (size_t id = 0; id < ignored.size(); ++id) {
    if (ignored[id]) continue;
    for (const Port input : wiring.nodes[id].inputs) left_out[input.node] = true;
    for (const int control : wiring.nodes[id].controls) left_out[control] = true;
  }
  std::map<Port, std::string_view> in_order;
  for (const auto& [name, port] : wiring.ports) {
    if (!left_out[port.node] && wiring.operation(port.node) != nullptr)
      in_order.emplace(port, name);
  }
  std::vector<std::string_view> names;
  names.reserve(in_order.size());
  for (const auto& [port, name] : in_order) names.push_back(name);
  return names;
}

}  // namespace

Wiring::Wiring(const FlatGraph& graph) : source(graph) {
  std::map<int32_t, int> by_id;
  std::map<std::string_view, int> by_name;
  for (const Variable& variable : graph.variables) {
    if (variable.role == Role::result) continue;
    REQUIRE_TRUE(by_id.emplace(variable.id.first, nodes.size()).second,
                 "two variables have the id {}", variable.id.first);
    stored.push_back(&variable);
    nodes.push_back({.name = variable.name, .label = fmt::format("variable '{}'", variable.name)});
  }
  for (const Operation& each : graph.operations) {
    const int id = std::ssize(nodes);
    REQUIRE_TRUE(by_id.emplace(each.id, id).second, "two nodes have the id {}", each.id);
    by_name.emplace(each.name, id);
    for (int k = 0; k < std::ssize(each.output_names); ++k) ports[each.output_names[k]] = {id, k};
    nodes.push_back({.name = each.name,
                     .label = fmt::format("node '{}' ({})", each.name, each.op_name),
                     .kind = kind_of(each),
                     .loop = loop_of(each)});
  }

  const auto port_of = [&](Id id, std::string_view user) {
    const auto found = by_id.find(id.first);
    REQUIRE_TRUE(found != by_id.end() && id.second >= 0,
                 "'{}' needs output {} of the node with id {}, which is not in the file", user,
                 id.second, id.first);
    return Port{found->second, id.second};
  };
  for (const Variable& variable : graph.variables) {
    // The results of nodes that were removed from a graph stay behind as variables.
    if (by_id.contains(variable.id.first))
      ports[variable.name] = port_of(variable.id, variable.name);
  }

  const auto add_controls = [&](int id, const std::vector<std::string_view>& names, bool of_nodes) {
    for (const std::string_view name : names) {
      const auto node = by_name.find(name);
      const auto port = ports.find(name);
      REQUIRE_TRUE(node != by_name.end() || port != ports.end(),
                   "{} waits for '{}', which is not in the file", nodes[id].label, name);
      const bool is_node = port == ports.end() || (of_nodes && node != by_name.end());
      nodes[id].controls.push_back(is_node ? node->second : port->second.node);
    }
  };
  for (const Variable& variable : graph.variables) {
    const auto found = by_id.find(variable.id.first);
    if (found != by_id.end() && variable.role != Role::placeholder) {
      add_controls(found->second, variable.controls, false);
    }
  }
  for (const Operation& each : graph.operations) {
    const int id = by_id.at(each.id);
    for (const Id& input : each.inputs) nodes[id].inputs.push_back(port_of(input, each.name));
    if (is_idle_counter(each)) nodes[id].inputs.pop_back();
    add_controls(id, each.control_nodes, true);
    add_controls(id, each.control_variables, false);
  }
  start_flows(*this);
}

const Operation* Wiring::operation(int node) const {
  return node < std::ssize(stored) ? nullptr : &source.operations[node - stored.size()];
}

int64_t Wiring::declared_dtype(Port port) const {
  const Operation* producer = operation(port.node);
  if (producer == nullptr) return stored[port.node]->dtype;
  return port.index < std::ssize(producer->output_dtypes) ? producer->output_dtypes[port.index] : 0;
}

std::vector<std::string_view> result_names(const Wiring& wiring) {
  const std::vector<std::string_view> predictions =
      unused_names(wiring, no_part_of_predictions(wiring));
  return predictions.empty() ? unused_names(wiring, std::vector<bool>(wiring.nodes.size()))
                             : predictions;
}

}  // namespace ndops::samediff
