#pragma once

#include <functional>

#include "fault.h"

namespace ndops::emulation {

inline constexpr int kMaxBlockThreads = 1024;

/// Runs `thread` for each of blockDim.x threads, in a shuffled order, until all end or one faults.
Fault run_block(const std::function<void()>& thread);

/// A permutation of 0 to count - 1 that takes no memory, and is another each time.
class Shuffle {
 public:
  explicit Shuffle(uint64_t count);
  unsigned operator[](uint64_t index) const { return (first_ + index * step_) % count_; }

 private:
  uint64_t count_;
  uint64_t first_;
  uint64_t step_;
};

}  // namespace ndops::emulation
