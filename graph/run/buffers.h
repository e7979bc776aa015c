#pragma once

#include <vector>

#include "graph/run/plan.h"
#include "ndops/function_ref.h"

namespace ndops::graph {

/// A stretch of an arena, which a value and its views and parts share.
struct Buffer {
  ValueId owner;
  int first_step;
  int last_step;
};

struct Buffers {
  /// In the order of their first steps.
  std::vector<Buffer> all{};
  /// By value: an index into `all`, or -1 for one that is in no arena.
  std::vector<int> of_value;
};

/// Finds how long each value lives. Buffers that never live together then share their memory, and a
/// loose value is let go after its last use.
void allot_memory(Plan& plan, Buffers buffers, FunctionRef<bool(ValueId)> is_contiguous);

}  // namespace ndops::graph
