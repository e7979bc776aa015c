#pragma once

#include <algorithm>
#include <cstdint>

#include "core/integer_math.h"
#include "ndops/window.h"

namespace ndops {

/// The input indices first, first + step, ..., which number `count`.
struct WindowTaps {
  int64_t first;
  int64_t count;
};

/// The indices from `begin` up to but not including `end`.
struct IndexRange {
  int64_t begin;
  int64_t end;

  int64_t size() const { return end - begin; }
};

/// A window dimension laid over an axis: says which input elements each output reads, in constant
/// time however large the window, its padding or its holes. CUDA kernels call the constexpr part.
class NDOPS_API AxisWindow {
 public:
  AxisWindow(const WindowDimension& dimension, int64_t input_size);
  /// Passes an axis through.
  explicit AxisWindow(int64_t size) : AxisWindow({}, size) {}
  /// Only to be assigned to.
  AxisWindow() = default;

  /// An equivalent of the one given, with 1 for a stride or dilation that has no effect.
  constexpr const WindowDimension& dimension() const { return dimension_; }
  constexpr int64_t input_size() const { return input_size_; }
  constexpr int64_t output_size() const { return output_size_; }
  /// The window's extent, holes included.
  constexpr int64_t reach() const { return (dimension_.size - 1) * dimension_.window_dilation + 1; }
  /// Where an output's window starts in the dilated input; negative within the low padding.
  constexpr int64_t start(int64_t output) const {
    return output * dimension_.stride - dimension_.padding_low;
  }

  constexpr WindowTaps taps(int64_t output) const;
  /// The distance in the input between an output's taps.
  constexpr int64_t step() const { return step_; }
  /// No output has more taps than this.
  int64_t max_taps() const { return max_taps_; }
  /// Outputs this far apart draw their taps from the same elements, step() apart.
  constexpr int64_t period() const { return period_; }
  /// The outputs from this one on whose taps differ only by the stride, as they meet neither
  /// padding nor holes; otherwise this one alone.
  IndexRange alike_from(int64_t output) const {
    const bool inside = output >= interior_.begin && output < interior_.end;
    return {output, inside ? interior_.end : output + 1};
  }

  /// The input elements that lie under or between the windows of `outputs`.
  IndexRange inputs_of(IndexRange outputs) const;
  /// The dimension that makes exactly `outputs` from inputs_of(outputs).
  WindowDimension restricted_to(IndexRange outputs) const;

 private:
  constexpr WindowTaps taps_among_holes(int64_t start, int64_t first_tap, int64_t end_tap) const;

  WindowDimension dimension_;
  int64_t input_size_;
  int64_t output_size_;
  int64_t dilated_size_;
  int64_t step_;
  int64_t max_taps_;
  int64_t period_;
  IndexRange interior_{};
  // Under base dilation, one tap in every tap_period_ meets an element.
  int64_t tap_period_;
  int64_t step_inverse_;  // Modulo tap_period_.
};

constexpr WindowTaps AxisWindow::taps(int64_t output) const {
  const int64_t from = start(output);
  const int64_t dilation = dimension_.window_dilation;
  // Most windows have no dilation, and a division would cost more than all the rest.
  const auto taps_within = [&](int64_t length) {
    return length <= 0 ? 0 : dilation == 1 ? length : ceil_divide(length, dilation);
  };
  const int64_t first_tap = taps_within(-from);
  const int64_t end_tap = std::min(dimension_.size, taps_within(dilated_size_ - from));
  if (first_tap >= end_tap) return {};
  if (dimension_.base_dilation != 1) return taps_among_holes(from, first_tap, end_tap);
  return {from + first_tap * dilation, end_tap - first_tap};
}

// A tap meets an element where its position is a multiple of the base dilation. This solves that
// congruence for the number of taps to skip.
constexpr WindowTaps AxisWindow::taps_among_holes(int64_t start, int64_t first_tap,
                                                  int64_t end_tap) const {
  const int64_t position = start + first_tap * dimension_.window_dilation;
  const int64_t common = dimension_.window_dilation / step_;
  if (position % common != 0) return {};
  auto skipped =
      static_cast<int64_t>(-static_cast<__int128>(position / common) * step_inverse_ % tap_period_);
  if (skipped < 0) skipped += tap_period_;
  if (skipped >= end_tap - first_tap) return {};
  return {(position + skipped * dimension_.window_dilation) / dimension_.base_dilation,
          ceil_divide(end_tap - first_tap - skipped, tap_period_)};
}

}  // namespace ndops
