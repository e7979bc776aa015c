#pragma once

#include <stdexcept>
#include <utility>
#include <vector>

#include "ndops/function_ref.h"
#include "ndops/limits.h"
#include "ndops/runtime.h"
#include "ndops/tensor.h"

namespace ndops::test {

/// Says whether `action` was served. A refusal is fine, unless it blames ndops itself.
inline bool is_served(FunctionRef<void()> action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::internal) throw std::logic_error(error.what());
    return false;
  }
}

/// Changes limits, and the room that the memory budget leaves, for as long as it lives.
class TightLimits {
 public:
  explicit TightLimits(const std::vector<std::pair<Limit, int64_t>>& limits,
                       int64_t room_bytes = int64_t{1} << 30) {
    for (const auto& [limit, value] : limits) {
      before_.emplace_back(limit, get_limit(limit));
      set_limit(limit, value);
    }
    set_memory_budget(memory_.live_bytes + room_bytes);
  }
  TightLimits(const TightLimits&) = delete;
  TightLimits& operator=(const TightLimits&) = delete;
  ~TightLimits() {
    for (const auto& [limit, value] : before_) set_limit(limit, value);
    set_memory_budget(memory_.budget_bytes);
  }

 private:
  MemoryStats memory_ = memory_stats();
  std::vector<std::pair<Limit, int64_t>> before_;
};

}  // namespace ndops::test
