#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

#include "ndops/shape.h"

namespace ndops::graph {

/// Hands out offsets into one block of memory whose size is found as it goes.
class ArenaLayout {
 public:
  /// The smallest gap that fits, or else the end.
  int64_t take(int64_t count) {
    auto best = gaps_.end();
    for (auto gap = gaps_.begin(); gap != gaps_.end(); ++gap) {
      if (gap->second >= count && (best == gaps_.end() || gap->second < best->second)) best = gap;
    }
    if (best == gaps_.end()) {
      const bool ends_in_gap =
          !gaps_.empty() && gaps_.rbegin()->first + gaps_.rbegin()->second == size_;
      const int64_t offset = ends_in_gap ? gaps_.rbegin()->first : size_;
      gaps_.erase(offset);
      size_ = checked_add(offset, count);
      return offset;
    }
    const auto [offset, room] = *best;
    gaps_.erase(best);
    if (room > count) gaps_[offset + count] = room - count;
    return offset;
  }

  void give_back(int64_t offset, int64_t count) {
    auto next = gaps_.lower_bound(offset);
    if (next != gaps_.end() && next->first == offset + count) {
      count += next->second;
      next = gaps_.erase(next);
    }
    if (next != gaps_.begin() && std::prev(next)->first + std::prev(next)->second == offset) {
      std::prev(next)->second += count;
    } else {
      gaps_[offset] = count;
    }
  }

  int64_t size() const { return size_; }

 private:
  /// From offset to length. No two touch.
  std::map<int64_t, int64_t> gaps_;
  int64_t size_ = 0;
};

}  // namespace ndops::graph
