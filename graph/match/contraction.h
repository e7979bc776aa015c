#pragma once

#include <span>
#include <vector>

#include "graph/match/use_index.h"

namespace ndops::graph {

/// A graph in which groups of nodes are merged one after another, and which stays free of cycles.
///
/// Two matches with several outputs can each be harmless alone and yet feed each other. So this
/// keeps an order of the merged graph and mends it after each merge, as Pearce and Kelly do for new
/// edges. Only the nodes that lie between a group's first and last in that order are visited.
class Contraction {
 public:
  Contraction(const Ir& ir, const UseIndex& uses);

  /// Whether no path leaves these unmerged nodes and comes back.
  bool can_merge(std::span<const NodeId> group) const;
  void merge(std::span<const NodeId> group);

 private:
  /// The leaders of what `group` reaches, or is reached from, without leaving its stretch of the
  /// order. Sets `returns` if a path leads from those back into the group.
  std::vector<NodeId> reach(std::span<const NodeId> group, bool forwards, bool& returns) const;

  const Ir& ir_;
  const UseIndex& uses_;
  /// By node: the first of its group, the group's next member or -1, and a leader's place in order.
  std::vector<NodeId> leader_;
  std::vector<NodeId> next_member_;
  std::vector<int32_t> rank_;
};

}  // namespace ndops::graph
