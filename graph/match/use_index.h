#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/ir.h"

namespace ndops::graph {

/// Who reads each value of a graph. It holds until the graph's nodes change.
class UseIndex {
 public:
  explicit UseIndex(const Ir& ir);

  /// Positions in entries(). A node that reads a value twice is there twice, side by side.
  struct Range {
    int32_t begin;
    int32_t end;
  };

  std::span<const NodeId> entries() const { return entries_; }
  std::span<const NodeId> users(ValueId id) const {
    return entries().subspan(starts_[id], starts_[id + 1] - starts_[id]);
  }
  /// Those with this op, in the graph's order.
  Range users(ValueId id, const OpDef& op) const;
  Range nodes(const OpDef& op) const { return users(everything_, op); }

  bool is_result(ValueId id) const { return is_result_[id]; }

 private:
  const Ir& ir_;
  /// An extra value, which every node counts as reading.
  ValueId everything_;
  std::vector<int32_t> starts_;
  std::vector<NodeId> entries_;
  std::vector<bool> is_result_;
};

}  // namespace ndops::graph
