#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/integer_math.h"
#include "core/loop_nest.h"

namespace ndops::cpu {

/// A rectangle of a loop nest's two innermost loops.
struct Tile {
  /// Of its first element, for each operand.
  std::array<int64_t, kMaxOperands> offsets;
  int64_t rows;
  int64_t columns;
};

/// Pads `loops` to the two that a tiling needs.
inline LoopNest with_rows_and_columns(LoopNest loops) {
  while (loops.size() < 2) loops.insert(0, Loop{1, {}});
  return loops;
}

/// Cuts a nest of two or more loops into numbered tiles, which threads can take by range.
class Tiling {
 public:
  Tiling(const LoopNest& loops, int64_t tile_rows, int64_t tile_columns)
      : steps_(loops),
        rows_(loops[loops.size() - 2]),
        columns_(loops.back()),
        tile_rows_(std::min(tile_rows, rows_.count)),
        tile_columns_(std::min(tile_columns, columns_.count)) {
    coarsen(steps_[steps_.size() - 2], tile_rows_);
    coarsen(steps_.back(), tile_columns_);
    for (const Loop& step : steps_) count_ *= step.count;
  }

  int64_t count() const { return count_; }
  int64_t tile_size() const { return tile_rows_ * tile_columns_; }
  const Loop& rows() const { return rows_; }
  const Loop& columns() const { return columns_; }

  template <class Visit>
  void for_each(int64_t begin, int64_t end, const Visit& visit) const {
    const int last = steps_.size() - 1;
    Shape index = Shape::filled(steps_.size(), 0);
    Tile tile{};
    const auto advance = [&](int axis, int64_t by) {
      index[axis] += by;
      for (int k = 0; k < kMaxOperands; ++k) tile.offsets[k] += by * steps_[axis].strides[k];
    };
    for (int64_t axis = last, rest = begin; rest > 0; rest /= steps_[axis--].count) {
      advance(axis, rest % steps_[axis].count);
    }
    for (int64_t number = begin; number < end; ++number) {
      tile.rows = std::min(tile_rows_, rows_.count - index[last - 1] * tile_rows_);
      tile.columns = std::min(tile_columns_, columns_.count - index[last] * tile_columns_);
      visit(tile);
      int axis = last;
      for (; axis > 0 && index[axis] + 1 == steps_[axis].count; --axis) advance(axis, -index[axis]);
      advance(axis, 1);
    }
  }

 private:
  static void coarsen(Loop& loop, int64_t factor) {
    loop.count = loop.count == factor ? 1 : ceil_divide(loop.count, factor);
    for (int64_t& stride : loop.strides) stride *= factor;
  }

  LoopNest steps_;  // From tile to tile.
  Loop rows_;
  Loop columns_;
  int64_t tile_rows_;
  int64_t tile_columns_;
  int64_t count_ = 1;
};

}  // namespace ndops::cpu
