// The field numbers are those of onnx.proto.

#include "formats/onnx/protos.h"

#include "formats/import/proto_reader.h"
#include "formats/onnx/onnx.h"

namespace ndops::onnx {
namespace {

using importer::ProtoReader;

std::string_view plain_domain(std::string_view domain) {
  return domain == "ai.onnx" ? "" : domain;
}

/// The last value of a string or message field.
std::string_view find_bytes(ProtoReader message, uint32_t field) {
  std::string_view found;
  while (message.next()) {
    if (message.field() == field) found = message.bytes();
  }
  return found;
}

TensorProto dense_tensor(std::string_view message) {
  return {find_bytes(ProtoReader(message), 8), message};
}

TensorProto sparse_tensor(std::string_view message) {
  return {dense_tensor(find_bytes(ProtoReader(message), 1)).name, message, true};
}

void parse_shape(ProtoReader message, TypeProto& type) {
  Shape shape;
  type.axis_names.clear();
  while (message.next()) {
    if (message.field() != 1) continue;
    REQUIRE_TRUE(shape.size() < kMaxRank, "a declared shape has more than {} axes", kMaxRank);
    shape.push_back(kUnknownSize);
    type.axis_names.emplace_back();
    for (ProtoReader axis = message.message(); axis.next();) {
      // Some exporters write a negative size for an unknown one.
      if (axis.field() == 1) shape.back() = std::max(axis.integer(), kUnknownSize);
      if (axis.field() == 2) type.axis_names.back() = axis.bytes();
    }
  }
  type.shape = shape;
}

TypeProto parse_type(ProtoReader message);

/// Of a sequence or an optional.
TypeProto parse_element_type(ProtoReader message) {
  TypeProto element;
  while (message.next()) {
    if (message.field() == 1) element = parse_type(message.message());
  }
  return element;
}

TypeProto parse_type(ProtoReader message) {
  TypeProto type;
  while (message.next()) {
    switch (message.field()) {
      case 1:
        for (ProtoReader tensor = message.message(); tensor.next();) {
          if (tensor.field() == 1) type.data_type = tensor.integer();
          if (tensor.field() == 2) parse_shape(tensor.message(), type);
        }
        break;
      case 4:
        type = parse_element_type(message.message());
        if (type.is_sequence || type.is_optional) type.foreign_kind = "a nested sequence";
        type.is_sequence = true;
        break;
      case 5:
        type.foreign_kind = "a map";
        break;
      case 7:
        type.foreign_kind = "an opaque value";
        break;
      case 8:
        type.foreign_kind = "a sparse tensor";
        break;
      case 9:
        type = parse_element_type(message.message());
        type.is_optional = true;
        break;
      default:
        break;
    }
  }
  return type;
}

ValueInfoProto parse_value_info(ProtoReader message) {
  ValueInfoProto info;
  while (message.next()) {
    if (message.field() == 1) info.name = message.bytes();
    if (message.field() == 2) info.type = parse_type(message.message());
  }
  return info;
}

GraphProto parse_graph(ProtoReader message);

AttributeProto parse_attribute(ProtoReader message) {
  using enum AttributeProto::Kind;
  AttributeProto result;
  int64_t declared = undefined;
  // The oldest files leave out the kind, and the field that is set tells it.
  const auto holding = [&](AttributeProto::Kind kind) -> AttributeProto& {
    result.kind = kind;
    return result;
  };
  while (message.next()) {
    switch (message.field()) {
      case 1:
        result.name = message.bytes();
        break;
      case 2:
        holding(number).floats.push_back(message.float32());
        break;
      case 3:
        holding(integer).ints.push_back(message.integer());
        break;
      case 4:
        holding(string).texts.push_back(message.bytes());
        break;
      case 5:
        holding(tensor).tensors.push_back(dense_tensor(message.bytes()));
        break;
      case 6:
        holding(graph).graphs.push_back(parse_graph(message.message()));
        break;
      case 7:
        message.append_to(holding(numbers).floats);
        break;
      case 8:
        message.append_to(holding(integers).ints);
        break;
      case 9:
        holding(strings).texts.push_back(message.bytes());
        break;
      case 14:
        holding(type).types.push_back(parse_type(message.message()));
        break;
      case 20:
        declared = message.integer();
        break;
      case 21:
        result.reference = message.bytes();
        break;
      case 22:
        holding(tensor).tensors.push_back(onnx::sparse_tensor(message.bytes()));
        break;
      default:
        break;
    }
  }
  if (declared != undefined) {
    result.kind = declared == AttributeProto::sparse_tensor ? int64_t{tensor} : declared;
  }
  // Protobuf writers may leave out a zero or an empty text.
  if (result.kind == number) result.floats.resize(1);
  if (result.kind == integer) result.ints.resize(1);
  if (result.kind == string) result.texts.resize(1);
  if (result.kind == tensor) result.tensors.resize(1);
  if (result.kind == graph) result.graphs.resize(1);
  if (result.kind == type) result.types.resize(1);
  return result;
}

NodeProto parse_node(ProtoReader message) {
  NodeProto node;
  while (message.next()) {
    switch (message.field()) {
      case 1:
        node.inputs.push_back(message.bytes());
        break;
      case 2:
        node.outputs.push_back(message.bytes());
        break;
      case 3:
        node.name = message.bytes();
        break;
      case 4:
        node.op_type = message.bytes();
        break;
      case 5:
        node.attributes.push_back(parse_attribute(message.message()));
        break;
      case 7:
        node.domain = plain_domain(message.bytes());
        break;
      case 8:
        node.overload = message.bytes();
        break;
      default:
        break;
    }
  }
  return node;
}

GraphProto parse_graph(ProtoReader message) {
  GraphProto graph;
  while (message.next()) {
    switch (message.field()) {
      case 1:
        graph.nodes.push_back(parse_node(message.message()));
        break;
      case 2:
        graph.name = message.bytes();
        break;
      case 5:
        graph.initializers.push_back(dense_tensor(message.bytes()));
        break;
      case 11:
        graph.inputs.push_back(parse_value_info(message.message()));
        break;
      case 12:
        graph.outputs.push_back(parse_value_info(message.message()));
        break;
      case 15:
        graph.initializers.push_back(sparse_tensor(message.bytes()));
        break;
      default:
        break;
    }
  }
  return graph;
}

void note_default_opset(ProtoReader message, std::optional<int64_t>& opset) {
  std::string_view domain;
  int64_t version = 0;
  while (message.next()) {
    if (message.field() == 1) domain = message.bytes();
    if (message.field() == 2) version = message.integer();
  }
  if (plain_domain(domain).empty()) opset = std::max(version, opset.value_or(version));
}

FunctionProto parse_function(ProtoReader message) {
  FunctionProto function;
  while (message.next()) {
    switch (message.field()) {
      case 1:
        function.body.name = message.bytes();
        break;
      case 4:
        function.body.inputs.push_back({message.bytes(), {}});
        break;
      case 5:
        function.body.outputs.push_back({message.bytes(), {}});
        break;
      case 6:
        function.parameters.push_back(message.bytes());
        break;
      case 7:
        function.body.nodes.push_back(parse_node(message.message()));
        break;
      case 9:
        note_default_opset(message.message(), function.opset);
        break;
      case 10:
        function.domain = plain_domain(message.bytes());
        break;
      case 11:
        function.defaults.push_back(parse_attribute(message.message()));
        function.parameters.push_back(function.defaults.back().name);
        break;
      case 13:
        function.overload = message.bytes();
        break;
      default:
        break;
    }
  }
  return function;
}

}  // namespace

ModelProto parse_model(std::string_view file) {
  ModelProto model;
  const auto note = [&](std::string_view key, std::string_view text) {
    // The model's own entries come first, should one have such a key.
    if (!text.empty()) model.metadata.emplace(key, text);
  };
  for (ProtoReader message(file); message.next();) {
    switch (message.field()) {
      case 1:
        model.ir_version = message.integer();
        break;
      case 2:
        note("onnx.producer_name", message.bytes());
        break;
      case 3:
        note("onnx.producer_version", message.bytes());
        break;
      case 4:
        note("onnx.domain", message.bytes());
        break;
      case 5:
        note("onnx.model_version", std::to_string(message.integer()));
        break;
      case 6:
        note("onnx.doc", message.bytes());
        break;
      case 7:
        model.graph = parse_graph(message.message());
        break;
      case 8:
        note_default_opset(message.message(), model.opset);
        break;
      case 14: {
        const ProtoReader entry = message.message();
        model.metadata[std::string(find_bytes(entry, 1))] = find_bytes(entry, 2);
        break;
      }
      case 25:
        model.functions.push_back(parse_function(message.message()));
        break;
      default:
        break;
    }
  }
  note("onnx.graph_name", model.graph.name);
  note("onnx.ir_version", std::to_string(model.ir_version));
  if (model.opset) note("onnx.opset", std::to_string(*model.opset));
  return model;
}

bool is_model(std::string_view file) {
  // ONNX has no signature. Its graph is field 7, and of the fields that may come before it, the
  // first is a number, where TensorFlow's graphs have their nodes.
  try {
    for (ProtoReader message(file); message.next();) {
      const bool is_number = message.field() == 1 || message.field() == 5;
      if (message.has_bytes() == is_number) return false;
      if (message.field() == 7) return true;
      if (is_number) message.integer();
    }
  } catch (const Error&) {
    return false;
  }
  return false;
}

}  // namespace ndops::onnx
