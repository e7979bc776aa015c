#pragma once

#include <map>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "formats/import/problems.h"
#include "formats/onnx/node.h"
#include "formats/onnx/protos.h"
#include "formats/onnx/tensor_reader.h"

namespace ndops::onnx {

class Translator;

/// An attribute, once any reference to a caller's has been followed.
struct Node::Attr {
  std::string_view name;
  const AttributeProto* proto;
  const Scope* scope;  ///< Where it was written, and so what a sub-graph in it sees.
  bool read = false;
};

/// The names that one graph, or one call of a function, defines.
struct Scope {
  Translator& translator;
  int64_t opset;
  const Scope* outer = nullptr;  ///< For a sub-graph.
  /// Inside a function and its sub-graphs: the node that calls it, and the function.
  const Node* caller = nullptr;
  const FunctionProto* function = nullptr;
  std::string label_prefix{};
  int depth = 0;
  /// A name has no binding if its node failed, and an empty one if a caller left it out.
  std::unordered_map<std::string_view, std::optional<Binding>> names{};

  void define(std::string_view name, const std::optional<Binding>& binding);
  /// Throws FailedInput for a name whose node failed.
  Binding find(std::string_view name) const;
};

/// Adds a model's nodes to a graph, and collects what goes wrong.
class Translator {
 public:
  Translator(const ModelProto& model, const importer::ModelFile& file, Graph& graph);

  Graph& graph() const { return graph_; }
  TensorReader& tensors() { return tensors_; }
  importer::Problems& problems() { return problems_; }

  /// Those whose names `scope` does not define yet.
  void add_initializers(const GraphProto& proto, Scope& scope);
  void add_nodes(const GraphProto& proto, Scope& scope);
  /// Adds a sub-graph or a function's body, whose inputs `scope` defines, and returns its outputs.
  std::vector<Binding> add_body(const GraphProto& proto, Scope& scope);

 private:
  using FunctionKey = std::tuple<std::string_view, std::string_view, std::string_view>;

  const FunctionProto* find_function(const NodeProto& proto) const;
  void add_node(const NodeProto& proto, Scope& scope);
  void call_function(const FunctionProto& function, Node& node);
  /// Records the unknown ops in a node that could not be added, and in all that it contains.
  void find_unknown_ops(const NodeProto& proto, const Scope& scope, int depth);

  Graph& graph_;
  TensorReader tensors_;
  importer::Problems problems_;
  std::map<FunctionKey, const FunctionProto*> functions_;
  /// Those that were added or searched for unknown ops, so that none is reported twice.
  std::unordered_set<const NodeProto*> seen_;
  std::string label_;
  int64_t nodes_read_ = 0;
};

}  // namespace ndops::onnx
