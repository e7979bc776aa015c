// Nothing here overflows, because Window::output_size() has checked that the dilated input fits
// 64 bits with either padding or both, and positions stay within those bounds.

#include "helpers/window/axis_window.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/integer_math.h"

namespace ndops::cpu {
namespace {

/// The x with value * x = 1 (mod modulus), perhaps negative, for coprime arguments.
int64_t modular_inverse(int64_t value, int64_t modulus) {
  int64_t inverse = 1;
  int64_t next = 0;
  while (modulus != 0) {
    inverse = std::exchange(next, inverse - value / modulus * next);
    value = std::exchange(modulus, value % modulus);
  }
  return inverse;
}

}  // namespace

AxisWindow::AxisWindow(const WindowDimension& dimension, int64_t input_size)
    : dimension_(dimension),
      input_size_(input_size),
      output_size_(dimension.output_size(input_size)),
      dilated_size_(dilated_bound(input_size, dimension.base_dilation)) {
  WindowDimension& d = dimension_;
  if (input_size <= 1) d.base_dilation = 1;
  if (d.size == 1) d.window_dilation = 1;
  if (output_size_ == 1) {
    // The stride only drops what follows the one window, which the padding can say instead.
    d.stride = 1;
    d.padding_high = reach() - (dilated_size_ + d.padding_low);
  }

  const int64_t common = std::gcd(d.window_dilation, d.base_dilation);
  step_ = d.window_dilation / common;
  tap_period_ = d.base_dilation / common;
  step_inverse_ = modular_inverse(step_, tap_period_);
  max_taps_ = std::min(ceil_divide(d.size, tap_period_), ceil_divide(input_size, step_));
  period_ = d.window_dilation / std::gcd(d.window_dilation, d.stride);
  if (d.base_dilation == 1 && input_size + d.padding_low >= reach()) {
    interior_ = {
        std::max<int64_t>(ceil_divide(d.padding_low, d.stride), 0),
        std::min(strided_bound(input_size + d.padding_low, reach(), d.stride), output_size_)};
  }
}

Taps AxisWindow::taps(int64_t output) const {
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
Taps AxisWindow::taps_among_holes(int64_t start, int64_t first_tap, int64_t end_tap) const {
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

IndexRange AxisWindow::inputs_of(IndexRange outputs) const {
  const auto elements_before = [&](int64_t position) {
    return std::clamp<int64_t>(ceil_divide(position, dimension_.base_dilation), 0, input_size_);
  };
  return {elements_before(start(outputs.begin)), elements_before(start(outputs.end - 1) + reach())};
}

WindowDimension AxisWindow::restricted_to(IndexRange outputs) const {
  const IndexRange inputs = inputs_of(outputs);
  const int64_t from = start(outputs.begin);
  const int64_t span = start(outputs.end - 1) - from + reach();
  WindowDimension part = dimension_;
  part.padding_low = inputs.size() == 0 ? 0 : inputs.begin * part.base_dilation - from;
  part.padding_high = span - part.padding_low - dilated_bound(inputs.size(), part.base_dilation);
  return part;
}

}  // namespace ndops::cpu
