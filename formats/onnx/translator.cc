#include "formats/onnx/translator.h"

#include <algorithm>
#include <array>

#include "core/limits.h"
#include "formats/onnx/node_order.h"
#include "formats/onnx/onnx.h"

namespace ndops::onnx {
namespace {

/// Of sub-graphs and function calls together, which the call stack must hold.
constexpr int kMaxDepth = 64;

/// Whether the op meant something else in `opset` than it does in our oldest. Tools write the
/// lowest opset that serves, so a model of unchanged ops may well state an older one.
bool was_revised_since(std::string_view op, int64_t opset) {
  constexpr auto kEarlier = std::to_array<std::pair<std::string_view, int>>({{"GlobalLpPool", 2},
                                                                             {"LpPool", 2},
                                                                             {"Pad", 2},
                                                                             {"Split", 2},
                                                                             {"GRU", 3},
                                                                             {"Concat", 4},
                                                                             {"Reshape", 5}});
  constexpr std::string_view kIn6 =
      " Abs Add BatchNormalization Cast Ceil Clip Div Dropout Elu Exp Floor Gemm HardSigmoid "
      "InstanceNormalization LeakyRelu Log Max Mean Min Mul Neg PRelu Reciprocal Relu Selu Sigmoid "
      "Sqrt Sub Sum Tanh Tile ";
  if (opset >= kOldestOpset) return false;
  for (const auto& [name, revised] : kEarlier) {
    if (name == op) return opset < revised;
  }
  return kIn6.find(fmt::format(" {} ", op)) != std::string_view::npos;
}

/// A node without a name goes by that of its first output.
std::string label_of(const NodeProto& node, const Scope& scope) {
  const std::string_view name =
      node.name.empty() && !node.outputs.empty() ? node.outputs.front() : node.name;
  return fmt::format("{}{}", scope.label_prefix, name);
}

std::string place_of(const NodeProto& node, const Scope& scope) {
  return fmt::format("node '{}' ({})", label_of(node, scope), node.op_type);
}

const Rules::Rule& rule_for(const NodeProto& node, int64_t opset) {
  if (!node.domain.empty()) {
    unsupported("the op {} of the domain {} is not supported", node.op_type, node.domain);
  }
  const Rules::Rule* rule = Rules::find(node.op_type);
  if (rule == nullptr) unsupported("the op {} is not supported", node.op_type);
  REQUIRE_TRUE(opset >= 1, "no version of ONNX's default opset is imported");
  if (opset > kNewestOpset || was_revised_since(node.op_type, opset)) {
    unsupported(
        "opset {} is not supported, only {} to {}; export the model for one of those, or "
        "use onnx.version_converter",
        opset, kOldestOpset, kNewestOpset);
  }
  return *rule;
}

}  // namespace

void Scope::define(std::string_view name, const std::optional<Binding>& binding) {
  if (name.empty()) return;
  REQUIRE_TRUE(names.emplace(name, binding).second, "the value '{}' is defined twice", name);
}

Binding Scope::find(std::string_view name) const {
  if (name.empty()) return {};
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    const auto found = scope->names.find(name);
    if (found == scope->names.end()) continue;
    const std::optional<Binding>& binding = found->second;
    if (!binding) throw importer::FailedInput();
    return *binding;
  }
  fail(ErrorCode::invalid_argument, "nothing defines the value '{}'", name);
}

Translator::Translator(const ModelProto& model, const importer::ModelFile& file, Graph& graph)
    : graph_(graph), tensors_(file) {
  for (const FunctionProto& function : model.functions) {
    functions_[{function.domain, function.body.name, function.overload}] = &function;
  }
}

void Translator::add_initializers(const GraphProto& proto, Scope& scope) {
  for (const TensorProto& tensor : proto.initializers) {
    if (scope.names.contains(tensor.name)) continue;
    std::optional<Binding>& binding = scope.names[tensor.name];
    problems_.attempt(fmt::format("initializer '{}'", tensor.name),
                      [&] { binding = Binding{tensors_.find(tensor).add_to(graph_)}; });
  }
}

void Translator::add_nodes(const GraphProto& proto, Scope& scope) {
  for (const NodeProto* node : sorted_nodes(proto)) {
    // Functions that call each other twice over expand without end, and may add nothing.
    require_within(Limit::nodes, ++nodes_read_, "the number of nodes, with functions inlined,");
    seen_.insert(node);
    if (problems_.attempt(place_of(*node, scope), [&] { add_node(*node, scope); })) continue;
    for (const std::string_view name : node->outputs) scope.names.emplace(name, std::nullopt);
    find_unknown_ops(*node, scope, scope.depth);
  }
}

std::vector<Binding> Translator::add_body(const GraphProto& proto, Scope& scope) {
  if (scope.depth > kMaxDepth) {
    unsupported("sub-graphs and functions are nested more than {} deep", kMaxDepth);
  }
  const std::string outer_label = label_;
  add_initializers(proto, scope);
  add_nodes(proto, scope);
  label_ = outer_label;
  graph_.set_label(label_);
  std::vector<Binding> outputs;
  outputs.reserve(proto.outputs.size());
  for (const ValueInfoProto& output : proto.outputs) outputs.push_back(scope.find(output.name));
  return outputs;
}

const FunctionProto* Translator::find_function(const NodeProto& proto) const {
  const auto found = functions_.find({proto.domain, proto.op_type, proto.overload});
  return found == functions_.end() ? nullptr : found->second;
}

void Translator::add_node(const NodeProto& proto, Scope& scope) {
  const FunctionProto* function = find_function(proto);
  // Before the inputs, so that an unknown op is reported even after a failed one.
  const Rules::Rule* rule = function == nullptr ? &rule_for(proto, scope.opset) : nullptr;
  Node node(proto, scope);
  label_ = label_of(proto, scope);
  graph_.set_label(label_);
  if (function != nullptr) {
    call_function(*function, node);
  } else {
    (*rule)(node);
  }
  node.check_complete();
  for (size_t k = 0; k < proto.outputs.size(); ++k)
    scope.define(proto.outputs[k], node.outputs_[k]);
}

void Translator::call_function(const FunctionProto& function, Node& node) {
  for (const Scope* outer = &node.scope_; outer->caller != nullptr;
       outer = &outer->caller->scope_) {
    REQUIRE_TRUE(outer->function != &function, "the function {} calls itself", function.body.name);
  }
  const std::vector<ValueInfoProto>& inputs = function.body.inputs;
  REQUIRE_TRUE(node.inputs_.size() <= inputs.size(), "the function takes {} inputs, got {}",
               inputs.size(), node.inputs_.size());
  Scope scope{.translator = *this,
              .opset = function.opset.value_or(node.scope_.opset),
              .caller = &node,
              .function = &function,
              .label_prefix = label_ + "/",
              .depth = node.scope_.depth + 1};
  for (int k = 0; k < std::ssize(inputs); ++k) scope.define(inputs[k].name, node.binding(k));
  for (const std::string_view name : function.parameters) node.ignore_attr(name);
  const std::vector<Binding> outputs = add_body(function.body, scope);
  for (int k = 0; k < std::ssize(outputs); ++k) node.set_binding(k, outputs[k]);
}

void Translator::find_unknown_ops(const NodeProto& proto, const Scope& scope, int depth) {
  const auto search = [&](const GraphProto& body) {
    for (const NodeProto& inner : body.nodes) {
      if (depth >= kMaxDepth || !seen_.insert(&inner).second) continue;
      if (find_function(inner) == nullptr) {
        problems_.attempt(place_of(inner, scope), [&] { rule_for(inner, kNewestOpset); });
      }
      find_unknown_ops(inner, scope, depth + 1);
    }
  };
  if (const FunctionProto* function = find_function(proto)) search(function->body);
  for (const AttributeProto& attribute : proto.attributes) {
    std::ranges::for_each(attribute.graphs, search);
  }
}

}  // namespace ndops::onnx
