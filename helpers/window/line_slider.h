#pragma once

#include <cstddef>
#include <cstdint>

#include "helpers/window/row_slider.h"
#include "ndops/small_vector.h"

namespace ndops::cpu {

/// Slides a window along lines of cells, where a cell is an element or a few, such as a pixel.
///
/// Lines are gathered into a band that fits the L1 cache, between stretches of the identity that
/// stand for their padding. The band is then one long line, and shifted loads of it fill whole
/// vectors however short the lines or the cells are.
class LineSlider {
 public:
  /// Whether this beats treating each cell as a row for a RowSlider.
  static bool suits(const AxisWindow& window, int64_t cell_bytes);

  /// `window` is restricted to the outputs wanted, and result lines are `target_pitch` apart.
  LineSlider(const RowKernels& kernels, const AxisWindow& window, int64_t cell_bytes,
             int64_t max_lines, int64_t target_pitch);

  /// Room for the inputs of between one and `wanted` consecutive result lines from `target` on.
  RowRoom take(std::byte* target, int64_t wanted);
  /// Writes the results of all lines taken so far.
  void flush();

 private:
  /// Consecutive lines of the band that are consecutive in the result too.
  struct Run {
    std::byte* target;
    int64_t count;
  };
  using Terms = SmallVector<const std::byte*, kMaxSources>;

  std::byte* buffer(int index) const { return scratch_.data() + index * buffer_bytes_; }
  /// The first input cell of the first line.
  std::byte* first_cell() const { return band_ + window_.dimension().padding_low * cell_bytes_; }
  void spread_cells();
  Terms partial_windows();
  void slide_in_blocks(const std::byte* source, std::byte* target, int64_t bytes,
                       int64_t block_bytes, int64_t blocks);
  void write_runs(Terms terms, int64_t pitch, int64_t stride);

  RowKernels kernels_;
  AxisWindow window_;
  int64_t cell_bytes_;
  int64_t target_pitch_;
  int64_t pitch_;
  int64_t capacity_;
  int64_t buffer_bytes_;
  Scratch<std::byte> scratch_;
  std::byte* band_;
  int64_t lines_ = 0;
  SmallVector<Run, 16> runs_;
};

}  // namespace ndops::cpu
