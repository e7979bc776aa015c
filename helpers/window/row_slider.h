#pragma once

#include <cstddef>
#include <cstdint>

#include "core/allocator.h"
#include "core/axis_window.h"
#include "helpers/window/row_kernels.h"
#include "ndops/function_ref.h"

namespace ndops::cpu {

/// Room for `count` rows.
struct RowRoom {
  std::byte* first;
  int64_t pitch;
  int64_t count;
};

/// Gives room for between one and `wanted` consecutive output rows, which are written before it is
/// asked again. Rows may come in any order.
using RowSink = FunctionRef<RowRoom(int64_t output, int64_t wanted)>;

/// Slides a window down a stack of rows, so that vectors run across them.
class RowSlider {
 public:
  /// Rows are `width` bytes long and `pitch` apart.
  RowSlider(const RowKernels& kernels, const AxisWindow& window, int64_t width, int64_t pitch);

  /// Whether windows overlap enough to be worth sharing partial results, which take max_taps()
  /// rows of scratch.
  static bool shares_work(const AxisWindow& window);

  void run(const std::byte* rows, IndexRange outputs, RowSink sink);

 private:
  class Accumulator;

  void run_directly(const std::byte* rows, IndexRange outputs, RowSink sink);
  void run_sharing(const std::byte* rows, int64_t first_output, int64_t end_output, RowSink sink);
  std::byte* scratch_row(int64_t index) const { return scratch_.data() + index * scratch_pitch_; }

  RowKernels kernels_;
  AxisWindow window_;
  int64_t width_;
  int64_t pitch_;
  bool shares_work_;
  int64_t scratch_pitch_;
  Scratch<std::byte> scratch_;  // An accumulator's two rows, then the suffixes.
};

}  // namespace ndops::cpu
