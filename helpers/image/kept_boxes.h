#pragma once

#include "core/allocator.h"
#include "core/box_overlap.h"

namespace ndops::cpu {

/// The boxes that greedy suppression has kept so far.
class KeptBoxes {
 public:
  /// A coordinate at a time, so that a vector of boxes is compared at once.
  struct Block {
    static constexpr int kSize = 32;

    float top[kSize];
    float left[kSize];
    float bottom[kSize];
    float right[kSize];
    int32_t tag[kSize];
  };

  /// `threshold` is from 0 to 1.
  KeptBoxes(int64_t most, float threshold);

  bool is_full() const { return count_ == most_; }
  /// Keeps the box, unless one with its tag overlaps it by more than the threshold.
  bool admit(const Extent& box, int32_t tag = 0);

 private:
  int64_t most_;
  float threshold_;
  Scratch<Block> blocks_;
  int64_t count_ = 0;
};

}  // namespace ndops::cpu
