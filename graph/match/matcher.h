#pragma once

#include <vector>

#include "graph/match/pattern_plan.h"
#include "graph/match/use_index.h"

namespace ndops::graph {

/// As find_matches(), among the matches that `accepts`. One that it declines leaves its nodes free,
/// and the search goes on to other ways of matching them.
std::vector<Match> search(const Builder& graph, const UseIndex& uses, const PatternPlan& pattern,
                          FunctionRef<bool(const Match&)> accepts);

}  // namespace ndops::graph
