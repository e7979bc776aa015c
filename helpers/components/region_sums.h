#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/slots/components.h"

namespace ndops::cpu {

/// What is known of one label. The sums are exact, so they do not depend on how rows are shared
/// among threads: a coordinate has 31 bits and an area may have 62.
struct RegionSums {
  __extension__ using Sum = __int128;

  Sum y_sum = 0;
  Sum doubled_x_sum = 0;
  int64_t area = 0;
  /// Rows count through the whole batch.
  int64_t first_row = std::numeric_limits<int64_t>::max();
  int64_t last_row = -1;
  int32_t left = std::numeric_limits<int32_t>::max();
  int32_t right = -1;

  /// The pixels from `begin` up to `end` in `row`, which is row `y` of its image.
  void add_run(int64_t row, int64_t y, int64_t begin, int64_t end) {
    add({y * (end - begin), (begin + end - 1) * (end - begin), end - begin, row, row,
         static_cast<int32_t>(begin), static_cast<int32_t>(end - 1)});
  }

  void add(const RegionSums& other) {
    y_sum += other.y_sum;
    doubled_x_sum += other.doubled_x_sum;
    area += other.area;
    first_row = std::min(first_row, other.first_row);
    last_row = std::max(last_row, other.last_row);
    left = std::min(left, other.left);
    right = std::max(right, other.right);
  }
};

struct LabelRange {
  int64_t lowest = 0;
  int64_t highest = 0;
};

/// The extremes of 0 and of the labels in rows `begin` up to `end` of the batch.
LabelRange find_label_range(const Tensor& labels, int64_t begin, int64_t end);

/// Adds those rows to regions[label - 1], for the labels from 1 to `count`.
void sum_regions(const Tensor& labels, int64_t begin, int64_t end, RegionSums* regions,
                 int64_t count);

}  // namespace ndops::cpu
