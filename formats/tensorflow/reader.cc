#include "formats/tensorflow/reader.h"

#include "formats/tensorflow/importer.h"

namespace ndops::tensorflow {
namespace {

constexpr std::string_view kSavedModel =
    R"(a TensorFlow SavedModel, whose weights lie outside its graph; freeze it into one file:
  import tensorflow as tf
  from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
  model = tf.saved_model.load('FOLDER')
  frozen = convert_variables_to_constants_v2(model.signatures['serving_default'])
  tf.io.write_graph(frozen.graph, '.', 'frozen.pb', as_text=False))";

constexpr std::string_view kTextGraph =
    R"(a TensorFlow graph as text (.pbtxt); convert it to the binary form:
  import tensorflow as tf
  from google.protobuf import text_format
  graph = text_format.Parse(open('graph.pbtxt').read(), tf.compat.v1.GraphDef())
  tf.io.write_graph(graph, '.', 'frozen.pb', as_text=False))";

constexpr std::string_view kLite =
    R"(a TensorFlow Lite (.tflite) file; convert it to ONNX:
  python -m tf2onnx.convert --tflite model.tflite --output model.onnx)";

// The first bytes of protobuf fields.
constexpr char kFirstAsBytes = '\x0a';
constexpr char kSecondAsBytes = '\x12';

/// Takes a field's tag and length off `rest`, and returns the length if the tag is this one.
std::optional<uint64_t> open_field(std::string_view& rest, char tag) {
  if (!rest.starts_with(tag)) return std::nullopt;
  const char* next = rest.data() + 1;
  try {
    const uint64_t length = protozero::decode_varint(&next, rest.end());
    rest.remove_prefix(next - rest.data());
    return length;
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

/// Whether a node comes first, with its name and then its op. What follows may be cut off.
bool begins_with_node(std::string_view rest) {
  if (!open_field(rest, kFirstAsBytes)) return false;
  const std::optional<uint64_t> name = open_field(rest, kFirstAsBytes);
  return name && *name < rest.size() && rest[*name] == kSecondAsBytes;
}

/// It has schema version 1 and then a MetaGraphDef, where an ONNX model has its producer's name.
bool is_saved_model(std::string_view rest) {
  if (rest.starts_with("\x08\x01")) rest.remove_prefix(2);
  return open_field(rest, kSecondAsBytes) &&
         (rest.starts_with(kFirstAsBytes) || rest.starts_with(kSecondAsBytes));
}

/// A text without the spaces and comments at its start.
std::string_view first_words(std::string_view text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with('#')) return text;
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  }
}

/// Empty unless the file is one of the kinds that must be converted.
std::string_view other_kind(std::string_view content) {
  if (content.size() >= 8 && content.substr(4, 4) == "TFL3") return kLite;
  if (begins_with_node(content)) return "";
  const std::string_view text = first_words(content);
  if (is_saved_model(content) || text.starts_with("saved_model_schema_version")) return kSavedModel;
  if (!text.starts_with("node")) return "";
  const std::string_view rest = first_words(text.substr(4));
  return rest.starts_with('{') || rest.starts_with(": {") ? kTextGraph : "";
}

}  // namespace

bool recognises(std::string_view content) {
  return begins_with_node(content) || !other_kind(content).empty();
}

Graph read(const importer::ModelFile& file) {
  const std::string_view kind = other_kind(file.content());
  if (!kind.empty()) importer::unsupported("the model is {}", kind);
  Graph graph;
  Importer(file, graph).import_graph();
  return graph;
}

}  // namespace ndops::tensorflow
