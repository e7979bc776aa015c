#pragma once

#include <algorithm>
#include <cstdint>

#include "core/allocator.h"
#include "core/integer_math.h"
#include "ndops/tensor.h"

namespace ndops::cpu {

/// Rows are scanned in words of this many pixels.
inline constexpr int64_t kWordPixels = 64;

/// The bits of word `index` that stand for pixels of a row of `width`.
inline uint64_t pixels_in_word(int64_t index, int64_t width) {
  const int64_t left = width - index * kWordPixels;
  return left >= kWordPixels ? ~uint64_t{0} : (uint64_t{1} << left) - 1;
}

/// Gives rows that may be read from one pixel before their start to the end of their last word, so
/// that scans need no edge cases. Nearly always that is the tensor's own memory, where the surplus
/// belongs to neighbouring rows; the few rows at its two ends are copied.
template <class T>
class PaddedRows {
 public:
  /// `images` is contiguous and [N, H, W].
  explicit PaddedRows(const Tensor& images)
      : pixels_(reinterpret_cast<const T*>(images.bytes())),
        size_(images.size()),
        width_(images.dim(2)),
        reach_(round_up(width_, kWordPixels)) {}

  /// `row` counts through the whole batch. Two neighbouring rows may be in use at once.
  const T* operator[](int64_t row) {
    const int64_t start = row * width_;
    return start > 0 && start + reach_ <= size_ ? pixels_ + start : copy(row);
  }

 private:
  [[gnu::noinline]] const T* copy(int64_t row) {
    if (copies_.size() == 0) {
      copies_ = Scratch<T>(1 + 2 * reach_);
      std::fill_n(copies_.data(), copies_.size(), T{});
    }
    T* place = copies_.data() + 1 + row % 2 * reach_;
    std::copy_n(pixels_ + row * width_, width_, place);
    return place;
  }

  const T* pixels_;
  int64_t size_;
  int64_t width_;
  int64_t reach_;
  Scratch<T> copies_;
};

}  // namespace ndops::cpu
