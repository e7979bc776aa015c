#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "formats/dataflow/dataflow.h"
#include "formats/samediff/flat_graph.h"

namespace ndops::samediff {

/// A file's graph as dataflow nodes: first its stored variables, and then its operations.
struct Wiring {
  explicit Wiring(const FlatGraph& graph);

  /// Null for a stored variable.
  const Operation* operation(int node) const;
  /// The number of the dtype that the file declares, or 0.
  int64_t declared_dtype(dataflow::Port port) const;

  const FlatGraph& source;
  std::vector<const Variable*> stored;
  std::vector<dataflow::Node> nodes;
  /// Every value that has a name.
  std::map<std::string_view, dataflow::Port> ports;
};

/// The names of the values that are results of the graph. Those are the ones that no node uses,
/// leaving aside the losses and all that depends on the labels of a graph that was trained.
std::vector<std::string_view> result_names(const Wiring& wiring);

}  // namespace ndops::samediff
