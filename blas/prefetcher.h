#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "blas/output.h"
#include "core/integer_math.h"

namespace ndops::blas {

inline constexpr int64_t kCacheLineBytes = 64;

/// The kernels step their prefetchers once in this many rows of weights.
inline constexpr int64_t kRowsPerStep = 4;

[[gnu::always_inline]] inline void prefetch_to_l2(uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never read through.
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
}

// One core draws about a line in 15 cycles from beyond its own cache, so a kernel that waited for
// its operands would often take as long over them as over its arithmetic. These two bring what will
// be needed next into L2, a few lines at a time while a kernel computes.

/// For one stretch of memory, at no cost in branches.
class Stream {
 public:
  /// Fetches only a line of the stack. On a page that nothing has touched, as a constant's may be,
  /// each prefetch would cost a page walk.
  Stream() : next_(reinterpret_cast<uintptr_t>(this)) {}
  /// Spreads `bytes` over `steps` steps, as far as each can take them.
  Stream(const void* start, int64_t bytes, int64_t steps) : Stream() {
    if (bytes <= 0 || steps <= 0) return;
    next_ = reinterpret_cast<uintptr_t>(start);
    stride_ = std::min(ceil_divide(bytes, steps * kLinesPerStep), kCacheLineBytes);
  }

  [[gnu::always_inline]] void step() {
    for (int i = 0; i < kLinesPerStep; i += 2, next_ += 2 * stride_) {
      prefetch_to_l2(next_);
      prefetch_to_l2(next_ + stride_);
    }
  }

 private:
  static constexpr int kLinesPerStep = 4;

  uintptr_t next_;
  uintptr_t stride_ = 0;
};

/// For any rows of pixels.
class Prefetcher {
 public:
  void clear() { lines_per_step_ = lines_ = current_ = count_ = 0; }

  /// Adds `columns` of `count` rows from `first` on. What is beyond the capacity is left out.
  template <class T>
  void add(Rows<T> rows, int64_t first, int64_t count, int64_t columns) {
    if (!rows || count <= 0 || columns <= 0 || count_ == kCapacity) return;
    Region region{reinterpret_cast<uintptr_t>(rows[first]), columns * int64_t{sizeof(T)},
                  rows.stride * int64_t{sizeof(T)}, count};
    if (region.stride - region.bytes < kCacheLineBytes) {
      region = {region.start, (count - 1) * region.stride + region.bytes, 0, 1};
    }
    regions_[count_++] = region;
    lines_ += region.rows * ceil_divide(region.bytes, kCacheLineBytes);
  }

  /// Spreads what was added over the products of `tiles` tiles with `weight_rows` rows of weights.
  void start(int64_t tiles, int64_t weight_rows) {
    // Asking for more at once would only stall.
    constexpr int64_t kMostLinesPerStep = 8;
    if (count_ == 0) return;
    const int64_t steps = std::max<int64_t>(tiles * weight_rows / kRowsPerStep, 1);
    lines_per_step_ = std::min(ceil_divide(lines_, steps), kMostLinesPerStep);
    start_row();
  }

  [[gnu::always_inline]] void step() {
#pragma GCC unroll 1
    for (int64_t i = lines_per_step_; i != 0; --i) {
      prefetch_to_l2(next_);
      next_ += kCacheLineBytes;
      if (next_ < row_end_) [[likely]] {
        continue;
      }
      const bool is_region_done = regions_[current_].rows == 0;
      if (is_region_done) ++current_;
      if (is_region_done && current_ == count_) {
        lines_per_step_ = 0;
        return;
      }
      start_row();
    }
  }

 private:
  static constexpr int kCapacity = 48;

  struct Region {
    uintptr_t start;
    int64_t bytes;
    int64_t stride;
    int64_t rows;
  };

  [[gnu::always_inline]] void start_row() {
    Region& region = regions_[current_];
    next_ = region.start & -kCacheLineBytes;
    row_end_ = region.start + region.bytes;
    region.start += region.stride;
    --region.rows;
  }

  int64_t lines_per_step_ = 0;
  uintptr_t next_ = 0;
  uintptr_t row_end_ = 0;
  int64_t lines_ = 0;
  int current_ = 0;
  int count_ = 0;
  std::array<Region, kCapacity> regions_;
};

}  // namespace ndops::blas
