#include "ndops/graph_file.h"

#include <cstring>
#include <istream>

#include "formats/file.h"
#include "formats/import/foreign_files.h"
#include "formats/import/model_file.h"
#include "formats/ndg/ndg.h"
#include "formats/onnx/onnx.h"
#include "formats/samediff/reader.h"
#include "formats/tensorflow/reader.h"

namespace ndops {
namespace {

using importer::ModelFile;

/// Each format has one line here. Those with the surest signatures come first.
Graph read_any_format(const ModelFile& file) {
  const std::string_view content = file.content();
  if (ndg::is_graph(content)) return ndg::read_graph(file);
  if (onnx::is_model(content)) return onnx::read_model(file);
  if (tensorflow::recognises(content)) return tensorflow::read(file);
  if (samediff::recognises(content)) return samediff::read(file);
  importer::refuse_foreign_file(content);
}

Tensor read_stream(std::istream& stream) {
  REQUIRE_TRUE(!stream.fail(), "the stream has already failed, or was never opened");
  Tensor buffer = Tensor::empty(DType::uint8, {1 << 16});
  // Reading the stream's buffer leaves its state alone, so its end raises none of its exceptions.
  for (int64_t size = 0;;) {
    char* first = reinterpret_cast<char*>(buffer.mutable_bytes());
    std::streamsize count = 0;
    try {
      count = stream.rdbuf()->sgetn(first + size, buffer.size() - size);
    } catch (const std::ios_base::failure& error) {
      fail(ErrorCode::io, "cannot read the stream: {}", error.what());
    }
    if (count <= 0) return as_read_only(buffer.slice(0, 0, size));
    size += count;
    if (size == buffer.size()) {
      const Tensor larger = Tensor::empty(DType::uint8, {checked_multiply(size, 2)});
      std::memcpy(larger.mutable_bytes(), first, size);
      buffer = larger;
    }
  }
}

}  // namespace

Graph load_graph(const std::filesystem::path& path) {
  // A SavedModel is a folder. Its main file tells the readers what it is.
  std::error_code ignored;
  const std::filesystem::path saved_model = path / "saved_model.pb";
  const bool is_saved_model = !path.empty() && is_regular_file(saved_model, ignored);
  const auto [bytes, is_mapped] = map_file(is_saved_model ? saved_model : path);
  const ModelFile file{bytes, path, is_mapped};
  return naming_file(path, [&] { return read_any_format(file); });
}

Graph load_graph(const Tensor& bytes) {
  return read_any_format({checked_file_bytes(bytes)});
}

Graph load_graph(std::istream& stream) {
  return read_any_format({read_stream(stream)});
}

void save_graph(const Graph& graph, const std::filesystem::path& path) {
  ndg::write_graph(graph, path);
}

}  // namespace ndops
