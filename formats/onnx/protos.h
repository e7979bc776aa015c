#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ndops/attribute.h"

// The messages of onnx.proto, as far as we use them. All text is a view of the file.

namespace ndops::onnx {

/// Encoded until it is needed; see TensorReader.
struct TensorProto {
  std::string_view name;
  std::string_view message;
  bool is_sparse = false;
};

struct TypeProto {
  /// Of the elements, as TensorProto numbers them; 0 if it is not given.
  int64_t data_type = 0;
  std::optional<Shape> shape;
  std::vector<std::string> axis_names;
  bool is_sequence = false;
  bool is_optional = false;
  /// Such as "a map", for a type that a graph cannot hold.
  std::string_view foreign_kind;
};

struct ValueInfoProto {
  std::string_view name;
  TypeProto type;
};

struct GraphProto;

struct AttributeProto {
  enum Kind : int {
    undefined = 0,
    number = 1,
    integer = 2,
    string = 3,
    tensor = 4,
    graph = 5,
    numbers = 6,
    integers = 7,
    strings = 8,
    sparse_tensor = 11,
    type = 13,
  };

  std::string_view name;
  /// Inside a function: the caller's attribute that gives the value.
  std::string_view reference;
  int64_t kind = undefined;

  // One value is a list of one.
  IntList ints;
  std::vector<float> floats;
  std::vector<std::string_view> texts;
  std::vector<TensorProto> tensors;
  std::vector<GraphProto> graphs;
  std::vector<TypeProto> types;
};

struct NodeProto {
  std::string_view name;
  std::string_view op_type;
  std::string_view domain;  ///< Empty for the default one, however the file spells it.
  std::string_view overload;
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::vector<AttributeProto> attributes;
};

struct GraphProto {
  std::string_view name;
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<ValueInfoProto> inputs;
  std::vector<ValueInfoProto> outputs;
};

struct FunctionProto {
  std::string_view domain;
  std::string_view overload;
  GraphProto body;  ///< With the function's name.
  std::vector<std::string_view> parameters;
  std::vector<AttributeProto> defaults;
  std::optional<int64_t> opset;  ///< Of the default domain.
};

struct ModelProto {
  int64_t ir_version = 0;
  std::optional<int64_t> opset;  ///< Of the default domain.
  GraphProto graph;
  std::vector<FunctionProto> functions;
  std::map<std::string, std::string> metadata;
};

ModelProto parse_model(std::string_view file);

}  // namespace ndops::onnx
