#pragma once

#include <set>
#include <string>

#include "ndops/export.h"
#include "ndops/function_ref.h"

namespace ndops {

/// The ops that this thread looks up by name during `work`: those that it calls, imports or adds to
/// a graph, and those that rewrites add. They are the list for a selective build that does the
/// same.
NDOPS_API std::set<std::string> ops_used_by(FunctionRef<void()> work);

}  // namespace ndops
