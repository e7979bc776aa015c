#pragma once

#include <string_view>

#include "formats/import/model_file.h"
#include "ndops/graph.h"

namespace ndops::onnx {

inline constexpr int kOldestOpset = 6;
inline constexpr int kNewestOpset = 26;

/// Whether the file starts as an ONNX model does. It may still be truncated or corrupt.
bool is_model(std::string_view file);

Graph read_model(const importer::ModelFile& file);

}  // namespace ndops::onnx
