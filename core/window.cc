#include "ndops/window.h"

#include <algorithm>

#include "core/integer_math.h"

namespace ndops {
namespace {

using Dimension = WindowDimension;

void require_valid(const Dimension& dimension) {
  const auto require_positive = [](int64_t value, std::string_view what) {
    REQUIRE_TRUE(value >= 1, "a window's {} must be at least 1, got {}", what, value);
  };
  require_positive(dimension.size, "size");
  require_positive(dimension.stride, "stride");
  require_positive(dimension.base_dilation, "base dilation (lhs_dilate)");
  require_positive(dimension.window_dilation, "window dilation (rhs_dilate)");
  dilated_bound(dimension.size, dimension.window_dilation);
}

int64_t reach(const Dimension& dimension) {
  return dilated_bound(dimension.size, dimension.window_dilation);
}

int64_t padded_bound(const Dimension& dimension, int64_t input_size) {
  const int64_t bound = dilated_bound(input_size, dimension.base_dilation);
  // Kernels measure positions from either end of the input, so each padding must fit on its own.
  checked_add(bound, dimension.padding_high);
  return checked_add(checked_add(bound, dimension.padding_low), dimension.padding_high);
}

void require_one_each(const Window& window, const Shape& values, std::string_view what) {
  REQUIRE_TRUE(values.size() == window.rank(),
               "the window has {} dimensions, but its {} {} has rank {}", window.rank(), what,
               values, values.size());
}

/// A copy of `window` after change(dimension, value) for each axis and its entry in `values`.
template <class Change>
Window changed(const Window& window, const Shape& values, std::string_view what,
               const Change& change) {
  require_one_each(window, values, what);
  std::vector<Dimension> dimensions(window.dimensions().begin(), window.dimensions().end());
  for (int axis = 0; axis < window.rank(); ++axis) change(dimensions[axis], values[axis]);
  return Window(std::move(dimensions));
}

Window with_field(const Window& window, int64_t Dimension::* field, const Shape& values,
                  std::string_view what) {
  return changed(window, values, what, [&](Dimension& d, int64_t value) { d.*field = value; });
}

template <class Predicate>
bool any_dimension(const Window& window, const Predicate& predicate) {
  return std::any_of(window.dimensions().begin(), window.dimensions().end(), predicate);
}

}  // namespace

int64_t dilated_bound(int64_t bound, int64_t dilation) {
  REQUIRE_TRUE(bound >= 0 && dilation >= 1, "cannot dilate a bound of {} by {}", bound, dilation);
  return bound == 0 ? 0 : checked_add(checked_multiply(bound - 1, dilation), 1);
}

int64_t strided_bound(int64_t bound, int64_t size, int64_t stride) {
  REQUIRE_TRUE(size >= 1 && stride >= 1,
               "a window's size and stride must be at least 1, got {} and {}", size, stride);
  return bound < size ? 0 : (bound - size) / stride + 1;
}

bool WindowDimension::is_trivial() const {
  return size == 1 && stride == 1 && padding_low == 0 && padding_high == 0 && base_dilation == 1 &&
         window_dilation == 1;
}

int64_t WindowDimension::output_size(int64_t input_size) const {
  return strided_bound(padded_bound(*this, input_size), reach(*this), stride);
}

Window::Window(std::vector<WindowDimension> dimensions) : dimensions_(std::move(dimensions)) {
  REQUIRE_TRUE(std::ssize(dimensions_) <= kMaxRank,
               "a window of {} dimensions is above the rank limit of {}", dimensions_.size(),
               kMaxRank);
  for (const Dimension& dimension : dimensions_) require_valid(dimension);
}

Window Window::of(const Shape& sizes, const Shape& strides) {
  const Window unit(std::vector<Dimension>(sizes.size()));
  const Window sized = with_field(unit, &Dimension::size, sizes, "size");
  return strides.empty() ? sized : with_field(sized, &Dimension::stride, strides, "stride");
}

Window Window::with_base_dilation(const Shape& dilations) const {
  return with_field(*this, &Dimension::base_dilation, dilations, "base dilation");
}

Window Window::with_window_dilation(const Shape& dilations) const {
  return with_field(*this, &Dimension::window_dilation, dilations, "window dilation");
}

Window Window::with_padding(const Shape& low, const Shape& high) const {
  return with_field(with_field(*this, &Dimension::padding_low, low, "low padding"),
                    &Dimension::padding_high, high, "high padding");
}

Window Window::with_symmetric_padding(const Shape& amounts) const {
  return with_padding(amounts, amounts);
}

Window Window::with_valid_padding() const {
  return with_symmetric_padding(Shape::filled(rank(), 0));
}

Window Window::with_same_padding(const Shape& input, SamePadding odd_end) const {
  return changed(*this, input, "input", [&](Dimension& d, int64_t input_size) {
    const int64_t bound = dilated_bound(input_size, d.base_dilation);
    const int64_t last_start = (ceil_divide(bound, d.stride) - 1) * d.stride;
    const int64_t total = bound == 0 ? 0 : std::max<int64_t>(reach(d) - (bound - last_start), 0);
    d.padding_low = odd_end == SamePadding::upper ? total / 2 : total - total / 2;
    d.padding_high = total - d.padding_low;
  });
}

Window Window::with_ceil_mode(const Shape& input) const {
  return changed(*this, input, "input", [](Dimension& d, int64_t input_size) {
    const int64_t slack = checked_add(padded_bound(d, input_size), -reach(d));
    const int64_t last_start = checked_multiply(ceil_divide(slack, d.stride), d.stride);
    const int64_t input_end = dilated_bound(input_size, d.base_dilation) + d.padding_low;
    if (last_start >= 0 && last_start < input_end) {
      d.padding_high = checked_add(d.padding_high, last_start - slack);
    }
  });
}

Shape Window::output_shape(const Shape& input) const {
  require_one_each(*this, input, "input");
  Shape output = input;
  for (int axis = 0; axis < rank(); ++axis) output[axis] = (*this)[axis].output_size(input[axis]);
  return output;
}

bool Window::has_stride() const {
  return any_dimension(*this, [](const Dimension& d) { return d.stride != 1; });
}

bool Window::has_padding() const {
  return any_dimension(
      *this, [](const Dimension& d) { return d.padding_low != 0 || d.padding_high != 0; });
}

bool Window::has_symmetric_padding() const {
  return !any_dimension(*this, [](const Dimension& d) { return d.padding_low != d.padding_high; });
}

bool Window::has_negative_padding() const {
  return any_dimension(*this,
                       [](const Dimension& d) { return d.padding_low < 0 || d.padding_high < 0; });
}

bool Window::has_base_dilation() const {
  return any_dimension(*this, [](const Dimension& d) { return d.base_dilation != 1; });
}

bool Window::has_window_dilation() const {
  return any_dimension(*this, [](const Dimension& d) { return d.window_dilation != 1; });
}

bool Window::has_reversal() const {
  return any_dimension(*this, [](const Dimension& d) { return d.reversed; });
}

bool Window::all_or_none_reversed() const {
  return !has_reversal() || !any_dimension(*this, [](const Dimension& d) { return !d.reversed; });
}

bool Window::has_overlap() const {
  return any_dimension(*this, [](const Dimension& d) { return reach(d) > d.stride; });
}

}  // namespace ndops
