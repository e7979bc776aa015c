#include "graph/match/contraction.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

namespace ndops::graph {

Contraction::Contraction(const Ir& ir, const UseIndex& uses)
    : ir_(ir), uses_(uses), leader_(ir.node_count()), next_member_(ir.node_count(), -1) {
  std::iota(leader_.begin(), leader_.end(), 0);
  rank_ = leader_;
}

std::vector<NodeId> Contraction::reach(std::span<const NodeId> group, bool forwards,
                                       bool& returns) const {
  const auto rank_of = [&](NodeId id) { return rank_[id]; };
  const int32_t lowest = rank_[std::ranges::min(group, {}, rank_of)];
  const int32_t highest = rank_[std::ranges::max(group, {}, rank_of)];
  std::vector<NodeId> found;
  std::unordered_set<NodeId> seen;
  const auto visit = [&](NodeId neighbour, bool from_outside) {
    const NodeId leader = leader_[neighbour];
    if (rank_[leader] < lowest || rank_[leader] > highest) return;
    if (std::ranges::count(group, leader) > 0) {
      returns |= from_outside;
    } else if (seen.insert(leader).second) {
      found.push_back(leader);
    }
  };
  const auto expand = [&](NodeId id, bool is_outside) {
    for (const ValueId value : forwards ? ir_.node(id).outputs : ir_.node(id).inputs) {
      if (forwards) {
        for (const NodeId user : uses_.users(value)) visit(user, is_outside);
      } else if (value != kNoValue) {
        visit(ir_.value(value).producer, is_outside);
      }
    }
  };
  for (const NodeId id : group) expand(id, false);
  for (size_t next = 0; next < found.size() && !returns; ++next) {
    for (NodeId id = found[next]; id >= 0; id = next_member_[id]) expand(id, true);
  }
  return found;
}

bool Contraction::can_merge(std::span<const NodeId> group) const {
  bool returns = false;
  reach(group, true, returns);
  return !returns;
}

void Contraction::merge(std::span<const NodeId> group) {
  bool returns = false;
  std::vector<NodeId> before = reach(group, false, returns);
  std::vector<NodeId> after = reach(group, true, returns);
  std::vector<int32_t> ranks;
  for (const NodeId id : group) ranks.push_back(rank_[id]);
  for (std::vector<NodeId>* moved : {&before, &after}) {
    std::ranges::sort(*moved, {}, [&](NodeId id) { return rank_[id]; });
    for (const NodeId id : *moved) ranks.push_back(rank_[id]);
  }
  // The same places, dealt out anew: ancestors first, then the group, and descendants last.
  std::ranges::sort(ranks);
  for (size_t i = 0; i < before.size(); ++i) rank_[before[i]] = ranks[i];
  rank_[group[0]] = ranks[before.size()];
  for (size_t i = 0; i < after.size(); ++i)
    rank_[after[i]] = ranks[ranks.size() - after.size() + i];
  for (size_t i = 0; i < group.size(); ++i) {
    leader_[group[i]] = group[0];
    next_member_[group[i]] = i + 1 < group.size() ? group[i + 1] : -1;
  }
}

}  // namespace ndops::graph
