#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ndops/error.h"
#include "ndops/shape.h"

namespace ndops {

/// The extent of `bound` elements set `dilation` apart: (bound - 1) * dilation + 1, and 0 for 0.
NDOPS_API int64_t dilated_bound(int64_t bound, int64_t dilation);

/// How many windows of `size`, `stride` apart, fit in `bound`: (bound - size) / stride + 1, and 0
/// when none does.
NDOPS_API int64_t strided_bound(int64_t bound, int64_t size, int64_t stride);

/// How a window slides along one axis, with XLA's meaning: the input is dilated, then padded, and
/// then the dilated window steps over it.
struct NDOPS_API WindowDimension {
  int64_t size = 1;
  int64_t stride = 1;
  int64_t padding_low = 0;  ///< Negative padding crops.
  int64_t padding_high = 0;
  int64_t base_dilation = 1;    ///< The distance between input elements; above 1 it leaves holes.
  int64_t window_dilation = 1;  ///< The distance between the window's taps.
  bool reversed = false;        ///< Whether a convolution applies its filter back to front.

  /// Whether it passes the axis through unchanged.
  bool is_trivial() const;
  /// The number of window positions over an input of `input_size`.
  int64_t output_size(int64_t input_size) const;

  friend bool operator==(const WindowDimension&, const WindowDimension&) = default;
};

/// Which end takes the odd element of SAME padding.
enum class SamePadding : uint8_t { upper, lower };

/// The geometry of a pooling or a convolution: a WindowDimension an axis. Immutable, and valid
/// once constructed: sizes, strides and dilations are at least 1.
class NDOPS_API Window {
 public:
  Window() = default;
  explicit Window(std::vector<WindowDimension> dimensions);

  /// No padding or dilation. Without `strides`, they are 1.
  static Window of(const Shape& sizes, const Shape& strides = {});

  /// Reads XLA's text form, in which all but the size may be left out:
  /// `size=3x3 stride=2x2 pad=1_1x0_-1 lhs_dilate=1x2 rhs_dilate=2x2 rhs_reversal=0x1`.
  static Window parse(std::string_view text);

  int rank() const { return static_cast<int>(dimensions_.size()); }
  std::span<const WindowDimension> dimensions() const { return dimensions_; }
  const WindowDimension& operator[](int axis) const { return dimensions_[axis]; }

  Window with_base_dilation(const Shape& dilations) const;
  Window with_window_dilation(const Shape& dilations) const;
  Window with_padding(const Shape& low, const Shape& high) const;
  Window with_symmetric_padding(const Shape& amounts) const;
  /// No padding: the window stays inside the input.
  Window with_valid_padding() const;
  /// The least padding that gives ceil(input / stride) outputs along each axis.
  Window with_same_padding(const Shape& input, SamePadding odd_end = SamePadding::upper) const;
  /// More high padding, so that a last, partial step counts too, unless that window would start
  /// beyond the input (the rule of PyTorch and ONNX).
  Window with_ceil_mode(const Shape& input) const;

  /// The output's shape for an input that has one axis a dimension.
  Shape output_shape(const Shape& input) const;

  bool has_stride() const;
  bool has_padding() const;
  /// Whether low equals high along every axis.
  bool has_symmetric_padding() const;
  bool has_negative_padding() const;
  bool has_base_dilation() const;
  bool has_window_dilation() const;
  bool has_dilation() const { return has_base_dilation() || has_window_dilation(); }
  bool has_reversal() const;
  bool all_or_none_reversed() const;
  /// Whether neighbouring windows, dilated, reach into each other along some axis.
  bool has_overlap() const;

  friend bool operator==(const Window&, const Window&) = default;

 private:
  std::vector<WindowDimension> dimensions_;
};

/// The text form that Window::parse reads, without the fields that hold only defaults.
NDOPS_API std::string to_string(const Window& window);
/// As the window that has this one dimension.
NDOPS_API std::string to_string(const WindowDimension& dimension);

}  // namespace ndops

template <>
struct fmt::formatter<ndops::Window> : ndops::detail::ToStringFormatter<ndops::Window> {};
