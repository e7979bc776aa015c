#pragma once

#include <string_view>

#include "formats/import/model_file.h"
#include "ndops/graph.h"

namespace ndops::tensorflow {

/// Whether the file begins like a GraphDef, or is one of TensorFlow's other kinds of model.
bool recognises(std::string_view content);

/// Imports a frozen GraphDef. The other kinds are refused, with the lines that convert them.
Graph read(const importer::ModelFile& file);

}  // namespace ndops::tensorflow
