#pragma once

#include <filesystem>
#include <string_view>

#include "formats/import/model_file.h"
#include "ndops/graph.h"

namespace ndops::ndg {

/// Whether the file starts as an .ndg file does. It may still be truncated or corrupt.
bool is_graph(std::string_view file);

Graph read_graph(const importer::ModelFile& file);
void write_graph(const Graph& graph, const std::filesystem::path& path);

}  // namespace ndops::ndg
