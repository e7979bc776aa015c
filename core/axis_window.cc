// Nothing here overflows, because Window::output_size() has checked that the dilated input fits
// 64 bits with either padding or both, and positions stay within those bounds.

#include "core/axis_window.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/integer_math.h"

namespace ndops {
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

}  // namespace ndops
