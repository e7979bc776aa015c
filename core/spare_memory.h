#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "ndops/runtime.h"

namespace ndops {

/// Offers live memory that is kept only to save time, such as the arenas of a model's past runs.
/// It is taken back by a trim, and before the budget refuses an allocation.
class SpareMemory {
 public:
  /// `surrender` hands over whatever owns the memory, and may be called on any thread until this is
  /// destroyed. Nobody may allocate a block, or make or destroy a SpareMemory, under a lock that it
  /// takes.
  explicit SpareMemory(std::function<std::shared_ptr<void>()> surrender);
  SpareMemory(const SpareMemory&) = delete;
  SpareMemory& operator=(const SpareMemory&) = delete;
  ~SpareMemory();

  /// Frees all that is on offer, on every device.
  static void free_all();
  /// Does so if that could let `bytes` fit the budget, giving up `lock` on `stats` meanwhile.
  static void make_room(int64_t bytes, const MemoryStats& stats,
                        std::unique_lock<std::mutex>& lock);

 private:
  std::function<std::shared_ptr<void>()> surrender_;
};

}  // namespace ndops
