#pragma once

#include <map>
#include <vector>

#include "formats/dataflow/dataflow.h"

namespace ndops::dataflow {

struct Order {
  std::vector<int> steps;
  /// For each step with a family, a number that it shares with the neighbours that do not need it.
  std::map<int, int> groups;
};

/// The steps, each after its `needs` and otherwise by number. Those of one family are held back so
/// that they come in as few groups as is easy. A cycle is refused, naming one of `nodes`.
Order dependency_order(const std::vector<Node>& nodes, const std::vector<std::vector<int>>& needs,
                       const std::map<int, int>& family_of);

}  // namespace ndops::dataflow
