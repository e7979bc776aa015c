#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/allocator.h"
#include "helpers/convolution/algorithm.h"
#include "helpers/convolution/work_split.h"

namespace ndops::cpu {

/// Points the kernels at the input pixels under each position of a window, a block of output
/// pixels at a time. This is what an im2col buffer would hold, as pointers instead of copies.
template <class T>
class TapFinder {
 public:
  /// With `joins_columns`, a tap is a whole row of the window, which spares the kernel many short
  /// loops when there are few channels. That needs a window without dilation along its rows,
  /// and pixels without gaps between them.
  TapFinder(const Images<T>& images, int64_t channels, bool joins_columns);

  int64_t pixel_count() const {
    return batch_ * axes_[0].outputs * axes_[1].outputs * axes_[2].outputs;
  }
  int64_t tap_count() const { return tap_count_; }
  /// The elements at each tap.
  int64_t tap_size() const { return tap_size_; }

  /// About the input pixels that `outputs` are the first to read; none if the window skips some.
  Part inputs_new_to(Part outputs) const;

  /// One thread's room for a block.
  struct Block {
    blas::RowTile<T>* tiles;
    blas::Tap<T>* taps;
    /// Joined taps that hang over the left or right edge, with their zeros.
    T* edges;
    int64_t* sources;
  };

  Block make_block(Carver& room, int64_t pixels) const;

  /// The tiles of the output pixels from `begin` up to `end`, valid until the block's next use.
  std::span<const blas::RowTile<T>> find(int64_t begin, int64_t end, const Block& block) const;

 private:
  void find_window_rows(int64_t output_row, int64_t* rows, int64_t* scratch) const;
  int64_t next_column(int64_t column) const;
  int64_t column_at(int64_t place) const;
  const T* joined_tap(const T* row, int64_t first_column, T*& edge) const;
  bool is_interior(int64_t column, int count) const;
  void find_interior(int64_t column, std::span<const int64_t> rows, int count, int64_t* columns,
                     blas::Tap<T>* taps) const;
  void mark_empty_taps(blas::Tap<T>* taps, int rows) const;

  const T* x_;
  int64_t batch_;
  std::array<Axis, 3> axes_;
  int64_t pixel_stride_;
  bool joins_columns_;
  int64_t window_rows_;
  int64_t tap_count_;
  int64_t tap_size_;
  /// Columns this far apart see the same holes, so they are visited together and a tile can skip
  /// the taps that are holes for all its rows. That is most taps of a transposed convolution.
  int64_t column_period_;
  /// The elements of x from one such column's inputs to the next's.
  int64_t period_stride_;
  Scratch<T> zeros_;
};

}  // namespace ndops::cpu
