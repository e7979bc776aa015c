#pragma once

#include <filesystem>
#include <iosfwd>

#include "ndops/graph.h"

// Models as files. The format is recognised by content. A model that cannot run is refused with
// everything unsupported listed at once. Every error from a function that takes a path names it.

namespace ndops {

/// The file is mapped and weights may stay views of it, so it must not be changed in place while
/// the graph or a model of it lives. Replacing or deleting it is safe.
NDOPS_API Graph load_graph(const std::filesystem::path& path);

/// From a file's bytes, uint8 [size]. Weights may stay views of read-only bytes, and are copied out
/// of writable ones. A model that keeps its weights in other files is refused.
NDOPS_API Graph load_graph(const Tensor& bytes);

/// From all that is left in `stream`, as from bytes.
NDOPS_API Graph load_graph(std::istream& stream);

/// Writes `graph` as an .ndg file, which appears whole or not at all.
NDOPS_API void save_graph(const Graph& graph, const std::filesystem::path& path);

}  // namespace ndops
