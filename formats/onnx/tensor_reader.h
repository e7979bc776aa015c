#pragma once

#include <filesystem>
#include <map>

#include "formats/import/model_file.h"
#include "formats/onnx/protos.h"

namespace ndops::onnx {

/// Decodes the tensors of one model, and maps each file of external data once.
class TensorReader {
 public:
  explicit TensorReader(const importer::ModelFile& file) : file_(file) {}

  /// Dense and read-only.
  Tensor read(const TensorProto& proto) { return find(proto).read(); }
  /// The same, checked but perhaps not yet read.
  importer::StoredTensor find(const TensorProto& proto);

 private:
  using Entries = std::map<std::string_view, std::string_view>;

  importer::StoredTensor find_dense(std::string_view bytes);
  Tensor read_sparse(std::string_view bytes);
  importer::StoredTensor find_external(const Entries& entries, DType dtype, const Shape& shape);
  const importer::ModelFile& external_file(std::string_view location);

  const importer::ModelFile& file_;
  std::map<std::filesystem::path, importer::ModelFile> external_files_;
};

}  // namespace ndops::onnx
