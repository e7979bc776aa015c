#include "graph/match/use_index.h"

#include <algorithm>
#include <numeric>

namespace ndops::graph {

UseIndex::UseIndex(const Ir& ir)
    : ir_(ir), everything_(ir.value_count()), starts_(everything_ + 2), is_result_(everything_) {
  for (const ValueId id : ir.results) is_result_[id] = true;
  std::vector<NodeId> by_op(ir.node_count());
  std::iota(by_op.begin(), by_op.end(), 0);
  std::ranges::stable_sort(by_op, {}, [&](NodeId id) { return ir.node(id).op; });
  const auto for_each_use = [&](const auto& visit) {
    for (const NodeId id : by_op) {
      visit(everything_, id);
      for (const ValueId input : ir.node(id).inputs) {
        if (input != kNoValue) visit(input, id);
      }
    }
  };
  for_each_use([&](ValueId value, NodeId /*user*/) { ++starts_[value + 1]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  entries_.resize(starts_.back());
  std::vector<int32_t> next = starts_;
  for_each_use([&](ValueId value, NodeId user) { entries_[next[value]++] = user; });
}

UseIndex::Range UseIndex::users(ValueId id, const OpDef& op) const {
  const auto found =
      std::ranges::equal_range(users(id), &op, {}, [&](NodeId node) { return ir_.node(node).op; });
  const auto begin = static_cast<int32_t>(std::to_address(found.begin()) - entries_.data());
  return {begin, begin + static_cast<int32_t>(found.size())};
}

}  // namespace ndops::graph
