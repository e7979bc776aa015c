#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/import/model_file.h"
#include "formats/import/proto_reader.h"

// TensorFlow's protobuf messages, as views of the file's bytes.

namespace ndops::tensorflow {

struct NodeDef {
  std::string_view name{};
  std::string_view op{};
  /// "node" or "node:1", in a function "argument" or "node:output:1", and "^node" for a control.
  std::vector<std::string_view> inputs{};
  /// Each is an AttrValue, decoded when a rule asks for it.
  std::map<std::string_view, std::string_view> attributes{};
};

struct FunctionDef {
  std::vector<std::string_view> arguments{};
  std::vector<NodeDef> nodes{};
  /// Written like the inputs of a node. The controls are what must run in every call.
  std::vector<std::string_view> results{};
  std::vector<std::string_view> control_results{};
};

struct GraphDef {
  std::vector<NodeDef> nodes{};
  std::map<std::string_view, FunctionDef> functions{};
  int64_t producer_version = 0;
};

GraphDef parse_graph_def(std::string_view bytes);

/// Refuses the types that ndops lacks, by name.
DType dtype_from_number(int64_t data_type);

/// A TensorShapeProto; nothing for an unknown rank.
std::optional<Shape> parse_shape(std::string_view bytes);

/// A TensorProto that lies in `file`.
Tensor parse_tensor(const importer::ModelFile& file, std::string_view bytes);

}  // namespace ndops::tensorflow
