#pragma once

#include "formats/import/model_file.h"
#include "ndops/graph.h"

namespace ndops::samediff {

/// Turns a .fb file, whose bytes are aligned to 8, into a Graph by the rules.
Graph import_graph(const importer::ModelFile& file);

}  // namespace ndops::samediff
