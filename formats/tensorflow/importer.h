#pragma once

#include <string_view>
#include <vector>

#include "formats/dataflow/dataflow.h"
#include "formats/tensorflow/graph_def.h"

namespace ndops::tensorflow {

/// Turns one GraphDef into a Graph, by the rules. Functions are inlined where they are called.
class Importer {
 public:
  Importer(const importer::ModelFile& file, Graph& graph);

  /// Adds all nodes, with their names and the outputs, or throws all that is unsupported.
  void import_graph();

  /// Adds a copy of a function's nodes. Its results wait for its assertions.
  dataflow::Result call(std::string_view function, const Values& arguments);
  /// For each argument, whether the function gives it back unchanged in the same place.
  std::vector<bool> passes_through(std::string_view function) const;

  Graph& graph() const { return emitter_.graph(); }
  const importer::ModelFile& file() const { return file_; }
  int64_t producer_version() const { return definition_.producer_version; }
  bool is_in_function() const { return call_depth_ > 0; }

 private:
  const FunctionDef& find_function(std::string_view name) const;
  void list_missing_rules();
  dataflow::Result translate(const NodeDef& definition, const Values& inputs);

  const importer::ModelFile& file_;
  GraphDef definition_;
  importer::Emitter emitter_;
  importer::Problems problems_;
  int call_depth_ = 0;
  int64_t inlined_nodes_ = 0;
};

}  // namespace ndops::tensorflow
