#pragma once

#include <string_view>

#include "formats/import/model_file.h"
#include "ndops/graph.h"

namespace ndops::samediff {

/// Whether the file is one of SameDiff's containers, or begins like a FlatBuffer that has no
/// identifier, which is all that marks a .fb file. So ask the other formats first.
bool recognises(std::string_view content);

/// Imports a .fb file, and refuses .sdz and .sdnb by name.
Graph read(const importer::ModelFile& file);

}  // namespace ndops::samediff
