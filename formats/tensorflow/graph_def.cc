#include "formats/tensorflow/graph_def.h"

namespace ndops::tensorflow {
namespace {

using importer::ProtoReader;

/// The bytes of one field of a message; empty if it is absent.
std::string_view field_of(std::string_view bytes, uint32_t field) {
  std::string_view found;
  for (ProtoReader message(bytes); message.next();) {
    if (message.field() == field) found = message.bytes();
  }
  return found;
}

using TextMap = std::map<std::string_view, std::string_view>;

void add_entry(TextMap& map, std::string_view entry) {
  map[field_of(entry, 1)] = field_of(entry, 2);
}

NodeDef parse_node(std::string_view bytes) {
  enum : uint32_t { kName = 1, kOp = 2, kInput = 3, kAttr = 5 };
  NodeDef node;
  for (ProtoReader message(bytes); message.next();) {
    if (message.field() == kName) node.name = message.bytes();
    if (message.field() == kOp) node.op = message.bytes();
    if (message.field() == kInput) node.inputs.push_back(message.bytes());
    if (message.field() == kAttr) add_entry(node.attributes, message.bytes());
  }
  REQUIRE_TRUE(!node.name.empty() && !node.op.empty(),
               "the file is corrupt: a node lacks its name or its op");
  return node;
}

void add_function(GraphDef& graph, std::string_view bytes) {
  enum : uint32_t { kSignature = 1, kNode = 3, kResult = 4, kControlResult = 6 };
  FunctionDef function;
  TextMap results;
  for (ProtoReader message(bytes); message.next();) {
    if (message.field() == kNode) function.nodes.push_back(parse_node(message.bytes()));
    if (message.field() == kResult) add_entry(results, message.bytes());
    if (message.field() == kControlResult) {
      function.control_results.push_back(field_of(message.bytes(), 2));
    }
  }

  // The signature is an OpDef, and both it and its arguments begin with a name.
  enum : uint32_t { kName = 1, kInputArgument = 2, kOutputArgument = 3 };
  const std::string_view signature = field_of(bytes, kSignature);
  for (ProtoReader message(signature); message.next();) {
    if (message.field() == kInputArgument) {
      function.arguments.push_back(field_of(message.bytes(), kName));
    } else if (message.field() == kOutputArgument) {
      function.results.push_back(results[field_of(message.bytes(), kName)]);
    }
  }
  graph.functions[field_of(signature, kName)] = std::move(function);
}

}  // namespace

GraphDef parse_graph_def(std::string_view bytes) {
  enum : uint32_t { kNode = 1, kLibrary = 2, kVersions = 4 };
  enum : uint32_t { kFunction = 1, kProducer = 1 };
  GraphDef graph;
  for (ProtoReader message(bytes); message.next();) {
    if (message.field() == kNode) {
      graph.nodes.push_back(parse_node(message.bytes()));
    } else if (message.field() == kLibrary) {
      for (ProtoReader library = message.message(); library.next();) {
        if (library.field() == kFunction) add_function(graph, library.bytes());
      }
    } else if (message.field() == kVersions) {
      for (ProtoReader versions = message.message(); versions.next();) {
        if (versions.field() == kProducer) graph.producer_version = versions.integer();
      }
    }
  }
  return graph;
}

}  // namespace ndops::tensorflow
