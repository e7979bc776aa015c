#pragma once

#include <filesystem>
#include <vector>

#include "ndops/op_def.h"

namespace ndops {

/// Loads a shared library of custom ops for the life of the process, and returns its ops. Loading
/// the same file again gives the same answer. If some declarations are faulty, the error names
/// them all, and the other ops are registered none the less. See docs/custom-ops.md.
NDOPS_API std::vector<const OpDef*> load_plugin(const std::filesystem::path& library);

}  // namespace ndops
