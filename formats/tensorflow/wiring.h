#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/dataflow/dataflow.h"
#include "formats/tensorflow/graph_def.h"

namespace ndops::tensorflow {

/// What dataflow takes the op for. Only ordinary ones need a rule.
dataflow::Kind kind_of(std::string_view op);

/// "node 'conv1' (Conv2D)", and " in function 'f'" unless that is empty.
std::string label_of(const NodeDef& node, std::string_view function);

/// The nodes of a graph or a function, with the names of their inputs resolved. A function's
/// arguments follow as nodes of their own.
class Wiring {
 public:
  explicit Wiring(const std::vector<NodeDef>& nodes);
  Wiring(const FunctionDef& function, std::string_view name);

  const std::vector<dataflow::Node>& nodes() const { return nodes_; }
  int node(std::string_view name) const;
  dataflow::Port port(std::string_view reference) const;

 private:
  void connect(std::string_view function);

  const std::vector<NodeDef>& definitions_;
  std::unordered_map<std::string_view, int> ids_;
  std::vector<dataflow::Node> nodes_;
};

}  // namespace ndops::tensorflow
