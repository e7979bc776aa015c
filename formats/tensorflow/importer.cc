#include "formats/tensorflow/importer.h"

#include <set>

#include "core/limits.h"
#include "formats/tensorflow/node.h"
#include "formats/tensorflow/wiring.h"

namespace ndops::tensorflow {
namespace {

using dataflow::Kind;
using dataflow::Port;
using dataflow::Result;
using Results = std::vector<std::optional<Result>>;

/// Functions may call themselves.
constexpr int kMaxCallDepth = 64;

std::string missing_rule(std::string_view op) {
  const bool is_variable = op == "Variable" || op == "VariableV2" || op == "VarHandleOp" ||
                           op == "ReadVariableOp" || op == "ResourceGather";
  return is_variable ? "the graph has variables; freeze it with convert_variables_to_constants_v2"
                     : fmt::format("the op {} is not supported", op);
}

/// The names of the functions that an attribute holds, alone or in a list.
void add_called_functions(std::string_view attribute, std::vector<std::string_view>& names) {
  enum : uint32_t { kList = 1, kFunction = 10, kListedFunction = 9, kName = 1 };
  const auto add = [&](importer::ProtoReader function) {
    if (function.next() && function.field() == kName) names.push_back(function.bytes());
  };
  for (importer::ProtoReader value(attribute); value.next();) {
    if (value.field() == kFunction) add(value.message());
    if (value.field() != kList) continue;
    for (importer::ProtoReader list = value.message(); list.next();) {
      if (list.field() == kListedFunction) add(list.message());
    }
  }
}

/// Every tensor can be fetched. The outputs are those of the nodes that no other node uses.
void name_values(Graph& graph, const std::vector<NodeDef>& nodes, const Wiring& wiring,
                 const Results& results) {
  std::vector<bool> is_used(nodes.size());
  for (const dataflow::Node& node : wiring.nodes()) {
    for (const Port input : node.inputs) is_used[input.node] = true;
    for (const int control : node.controls) is_used[control] = true;
  }
  for (size_t id = 0; id < nodes.size(); ++id) {
    const std::optional<Result>& result = results[id];
    if (!result) continue;
    const NodeDef& node = nodes[id];
    const bool is_input = graph.has_value(node.name);
    const bool is_end = !is_used[id] && !is_input;
    // The position that a merge gives is no result.
    const size_t output_count = wiring.nodes()[id].kind == Kind::merge ? 1 : result->outputs.size();
    for (size_t index = 0; index < result->outputs.size(); ++index) {
      const Value value = is_input ? graph.value(node.name) : result->outputs[index];
      if (graph.type(value).is_list) continue;
      const std::string full_name = fmt::format("{}:{}", node.name, index);
      const std::string_view name = index == 0 ? node.name : full_name;
      if (is_end && index < output_count) {
        graph.add_output(name, value);
      } else if (!is_input) {
        graph.add_name(name, value);
      }
      if (index == 0) graph.add_name(full_name, value);
    }
  }
}

const Result& result_of(const Results& results, const Wiring& wiring, int id) {
  const std::optional<Result>& result = results[id];
  if (!result) {
    fail(ErrorCode::invalid_argument, "its function returns {}, which is inside a branch or loop",
         wiring.nodes()[id].label);
  }
  if (result->failed) throw importer::FailedInput();
  return *result;
}

}  // namespace

Importer::Importer(const importer::ModelFile& file, Graph& graph)
    : file_(file), definition_(parse_graph_def(file.content())), emitter_(graph) {}

void Importer::import_graph() {
  list_missing_rules();
  const std::vector<NodeDef>& nodes = definition_.nodes;
  const Wiring wiring(nodes);
  Results results;
  problems_.attempt("the graph's structure", [&] {
    results = dataflow::raise(
        emitter_, wiring.nodes(),
        [&](int id, const Values& inputs) { return translate(nodes[id], inputs); }, problems_);
  });
  problems_.refuse_if_any();
  name_values(graph(), nodes, wiring, results);
  graph().metadata()["format"] = "TensorFlow GraphDef";
}

/// Done first, since the nodes downstream of a failure never reach their rules.
void Importer::list_missing_rules() {
  std::vector<std::string_view> to_visit;
  const auto visit = [&](const std::vector<NodeDef>& nodes, std::string_view function) {
    for (const NodeDef& node : nodes) {
      if (definition_.functions.contains(node.op)) {
        to_visit.push_back(node.op);
      } else if (kind_of(node.op) == Kind::ordinary && Rules::find(node.op) == nullptr) {
        problems_.add(label_of(node, function), missing_rule(node.op));
      } else {
        for (const auto& [name, value] : node.attributes) {
          if (!name.starts_with('_')) add_called_functions(value, to_visit);
        }
      }
    }
  };
  visit(definition_.nodes, "");
  for (std::set<std::string_view> visited; !to_visit.empty();) {
    const auto function = definition_.functions.find(to_visit.back());
    to_visit.pop_back();
    if (function != definition_.functions.end() && visited.insert(function->first).second) {
      visit(function->second.nodes, function->first);
    }
  }
}

Result Importer::translate(const NodeDef& definition, const Values& inputs) {
  if (definition_.functions.contains(definition.op)) return call(definition.op, inputs);
  const Rules::Rule* rule = Rules::find(definition.op);
  if (rule == nullptr) throw importer::FailedInput();
  Node node(*this, definition, inputs);
  (*rule)(node);
  return node.result();
}

const FunctionDef& Importer::find_function(std::string_view name) const {
  const auto found = definition_.functions.find(name);
  REQUIRE_TRUE(found != definition_.functions.end(), "the function '{}' is not in the file", name);
  return found->second;
}

Result Importer::call(std::string_view function, const Values& arguments) {
  const FunctionDef& body = find_function(function);
  REQUIRE_TRUE(arguments.size() == body.arguments.size(),
               "the function '{}' takes {} arguments, got {}", function, body.arguments.size(),
               arguments.size());
  inlined_nodes_ += std::ssize(body.nodes) + 1;
  require_within(Limit::nodes, inlined_nodes_, "the number of nodes, with functions inlined,");
  if (call_depth_ >= kMaxCallDepth) {
    fail(ErrorCode::limit_exceeded, "functions are recursive, or nest over {} deep", kMaxCallDepth);
  }

  const Wiring wiring(body, function);
  const auto translate_node = [&](int id, const Values& inputs) {
    const int64_t argument = id - std::ssize(body.nodes);
    return argument < 0 ? translate(body.nodes[id], inputs) : Result{{arguments[argument]}};
  };
  Results results;
  ++call_depth_;
  const bool is_sound = problems_.attempt(fmt::format("function '{}'", function), [&] {
    results = dataflow::raise(emitter_, wiring.nodes(), translate_node, problems_);
  });
  --call_depth_;
  if (!is_sound) throw importer::FailedInput();

  Values required;
  for (const std::string_view name : body.control_results) {
    const Value effect = result_of(results, wiring, wiring.node(name)).effect;
    if (effect.defined()) required.push_back(effect);
  }
  Result made;
  Values effects = required;
  for (const std::string_view reference : body.results) {
    const Port port = wiring.port(reference);
    const Result& result = result_of(results, wiring, port.node);
    if (port.index >= std::ssize(result.outputs)) {
      unsupported("the function '{}' returns '{}', which is not supported", function, reference);
    }
    made.outputs.push_back(dataflow::after(emitter_, result.outputs[port.index], required));
    if (result.effect.defined()) effects.push_back(result.effect);
  }
  if (!effects.empty()) made.effect = dataflow::after(emitter_, emitter_.boolean(true), effects);
  return made;
}

std::vector<bool> Importer::passes_through(std::string_view function) const {
  const FunctionDef& body = find_function(function);
  const Wiring wiring(body, function);
  std::vector<bool> unchanged(body.arguments.size());
  for (size_t k = 0; k < std::min(unchanged.size(), body.results.size()); ++k) {
    int id = wiring.port(body.results[k]).node;
    // Counted, since a malformed function may hold a cycle.
    for (size_t steps = 0; steps < body.nodes.size(); ++steps) {
      const dataflow::Node& node = wiring.nodes()[id];
      if (node.kind != Kind::identity || node.inputs.size() != 1) break;
      id = node.inputs[0].node;
    }
    unchanged[k] = static_cast<size_t>(id) == body.nodes.size() + k;
  }
  return unchanged;
}

}  // namespace ndops::tensorflow
