#pragma once

#include <string>
#include <vector>

#include "ndops/model.h"

namespace ndops::cli {

using Profile = std::vector<NodeProfile>;

/// Each node's best time in `count` runs, which leaves out what other programs cost it.
Profile fastest_profile(int count, FunctionRef<Profile()> run);

/// A line for each node, and then the totals of each op.
void print_profile(const Profile& profile);

/// JSON for chrome://tracing and Perfetto.
std::string chrome_trace(const Profile& profile);

}  // namespace ndops::cli
