#include "formats/tensorflow/wiring.h"

#include <algorithm>

#include "core/text.h"
#include "formats/tensorflow/output_names.h"

namespace ndops::tensorflow {
namespace {

using dataflow::Kind;

/// Each output of a switch costs memory before any is known to be used.
constexpr int64_t kMaxWays = 10000;

/// An attribute that holds one string or one integer, at that field.
importer::ProtoReader simple_attribute(const NodeDef& node, std::string_view name) {
  const auto found = node.attributes.find(name);
  importer::ProtoReader value(found == node.attributes.end() ? "" : found->second);
  REQUIRE_TRUE(value.next(), "the attribute '{}' is missing", name);
  return value;
}

}  // namespace

Kind kind_of(std::string_view op) {
  static const std::unordered_map<std::string_view, Kind> kKinds{
      {"Identity", Kind::identity}, {"LoopCond", Kind::identity},
      {"Switch", Kind::switch_on},  {"_SwitchN", Kind::switch_on},
      {"Merge", Kind::merge},       {"Enter", Kind::enter},
      {"Exit", Kind::exit},         {"NextIteration", Kind::next_iteration}};
  // Freezing leaves the ops that took references to variables.
  const auto found = kKinds.find(op.starts_with("Ref") ? op.substr(3) : op);
  return found == kKinds.end() ? Kind::ordinary : found->second;
}

std::string label_of(const NodeDef& node, std::string_view function) {
  return fmt::format("node '{}' ({}){}", node.name, node.op,
                     function.empty() ? "" : fmt::format(" in function '{}'", function));
}

Wiring::Wiring(const std::vector<NodeDef>& nodes) : definitions_(nodes), nodes_(nodes.size()) {
  connect("");
}

Wiring::Wiring(const FunctionDef& function, std::string_view name)
    : definitions_(function.nodes), nodes_(function.nodes.size()) {
  for (const std::string_view argument : function.arguments) {
    ids_.emplace(argument, nodes_.size());
    nodes_.push_back({.label = fmt::format("argument '{}' of function '{}'", argument, name)});
  }
  connect(name);
}

void Wiring::connect(std::string_view function) {
  for (int id = 0; id < std::ssize(definitions_); ++id) {
    const std::string_view name = definitions_[id].name;
    REQUIRE_TRUE(ids_.emplace(name, id).second, "two nodes are named '{}'", name);
  }
  for (size_t id = 0; id < definitions_.size(); ++id) {
    const NodeDef& definition = definitions_[id];
    dataflow::Node& made = nodes_[id];
    made.name = definition.name;
    made.label = label_of(definition, function);
    made.kind = kind_of(definition.op);
    try {
      for (const std::string_view input : definition.inputs) {
        if (input.starts_with('^')) {
          made.controls.push_back(node(input.substr(1)));
        } else {
          made.inputs.push_back(port(input));
        }
      }
      if (made.kind == Kind::enter) made.loop = simple_attribute(definition, "frame_name").bytes();
      if (definition.op == "_SwitchN") {
        const int64_t ways = simple_attribute(definition, "num_outs").integer();
        REQUIRE_TRUE(ways >= 1 && ways <= kMaxWays, "num_outs must be 1 to {}", kMaxWays);
        made.ways = static_cast<int>(ways);
      }
    } catch (Error& error) {
      error.add_place(made.label);
      throw;
    }
  }
}

int Wiring::node(std::string_view name) const {
  const auto found = ids_.find(name);
  REQUIRE_TRUE(found != ids_.end(), "it needs '{}', which is not in the graph", name);
  return found->second;
}

dataflow::Port Wiring::port(std::string_view reference) const {
  const std::vector<std::string_view> parts = split(reference, ':');
  const int id = node(parts.empty() ? "" : parts[0]);
  if (parts.size() == 1) return {id, 0};

  const std::optional<uint16_t> index = parse_number<uint16_t>(parts.back());
  if (!index || parts.size() > 3) {
    fail(ErrorCode::invalid_argument, "the input '{}' is malformed", reference);
  }
  const bool names_output = parts.size() == 3 && id < std::ssize(definitions_);
  return {id, *index + (names_output ? output_position(definitions_[id].op, parts[1]) : 0)};
}

}  // namespace ndops::tensorflow
