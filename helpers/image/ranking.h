#pragma once

#include "core/allocator.h"
#include "core/sort_key.h"

namespace ndops::cpu {

/// Numbers below 2^31, each with a 32-bit key to be sorted by.
class Ranking {
 public:
  explicit Ranking(int64_t most) : entries_(most) {}

  /// The indices of the scores above `threshold`, the best first.
  static Ranking of_scores(const float* scores, int64_t count, float threshold);

  void add(uint32_t key, int64_t number) {
    entries_[size_++] = {key, static_cast<int32_t>(number)};
  }
  void add_score(float score, int64_t number) { add(sort_key(score, true), number); }
  /// By rising key. Equal keys keep their order.
  void sort();

  int64_t size() const { return size_; }
  int32_t operator[](int64_t place) const { return entries_[place].number; }
  void set_key(int64_t place, uint32_t key) { entries_[place].key = key; }

 private:
  struct Entry {
    uint32_t key;
    int32_t number;
  };

  Scratch<Entry> entries_;
  int64_t size_ = 0;
};

}  // namespace ndops::cpu
