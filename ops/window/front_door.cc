#include "ops/window/front_door.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace ndops {
namespace {

Window with_explicit_padding(const Window& window, const IntList& amounts) {
  const auto rank = static_cast<size_t>(window.rank());
  REQUIRE_TRUE(std::all_of(amounts.begin(), amounts.end(), [](int64_t n) { return n >= 0; }),
               "padding must not be negative, got {}", Shape(amounts));
  if (amounts.size() == 1) return window.with_symmetric_padding(Shape::filled(rank, amounts[0]));
  REQUIRE_TRUE(amounts.size() == rank || amounts.size() == 2 * rank,
               "padding takes one number, or one or two for each of the {} spatial axes, got {}",
               rank, Shape(amounts));
  const std::span all(amounts);
  return window.with_padding(Shape(all.first(rank)), Shape(all.last(rank)));
}

Window with_causal_padding(const Window& window) {
  Shape low;
  for (const WindowDimension& dimension : window.dimensions()) {
    low.push_back(dilated_bound(dimension.size, dimension.window_dilation) - 1);
  }
  return window.with_padding(low, Shape::filled(window.rank(), 0));
}

Tensor with_axis_moved(const Tensor& tensor, int from, int to) {
  Shape axes = Shape::filled(tensor.rank(), 0);
  std::iota(axes.begin(), axes.end(), 0);
  axes.erase(from);
  axes.insert(to, from);
  return tensor.permute(axes);
}

}  // namespace

OpBuilder& declare_window_attributes(OpBuilder& builder, DefaultStride default_stride) {
  return builder
      .attr("strides", IntList{},
            fmt::format("The window's step along each spatial axis, or one for all. None given "
                        "means {}.",
                        default_stride == DefaultStride::one ? "1" : "the kernel's size"))
      .attr("padding", IntList{0},
            "Elements added at both ends of the spatial axes: one number for all, one an axis, or "
            "the amounts before each axis followed by those after.")
      .attr("padding_mode", PaddingMode::valid,
            "valid adds only the given padding, and the others take none. same and same_lower pad "
            "for ceil(size / stride) outputs, with an odd element after or before. causal pads "
            "only before, so that no output sees later input.")
      .attr("dilations", IntList{1},
            "The distance between the window's taps along each spatial axis, or one for all.");
}

OpBuilder& declare_data_format(OpBuilder& builder) {
  return builder.attr("data_format", DataFormat::channels_last,
                      "channels_last is [batch, spatial..., channels] (NHWC), and channels_first "
                      "is [batch, channels, spatial...] (NCHW).");
}

Shape per_axis_attr(const OpArguments& op, std::string_view name, int rank) {
  const Shape given(op.attr<IntList>(name));
  REQUIRE_TRUE(given.size() == 1 || given.size() == rank,
               "{} takes one number, or one for each of the {} spatial axes, got {}", name, rank,
               given);
  return given.size() == 1 ? Shape::filled(rank, given[0]) : given;
}

Window spatial_window(const OpArguments& op, const Shape& kernel, const Shape& spatial,
                      DefaultStride default_stride) {
  Shape strides = default_stride == DefaultStride::kernel ? kernel : Shape{};
  if (!op.attr<IntList>("strides").empty()) strides = per_axis_attr(op, "strides", kernel.size());
  Window window = with_explicit_padding(
      Window::of(kernel, strides)
          .with_window_dilation(per_axis_attr(op, "dilations", kernel.size())),
      op.attr<IntList>("padding"));
  const auto mode = op.attr<PaddingMode>("padding_mode");
  if (mode == PaddingMode::valid) return window;
  REQUIRE_TRUE(!window.has_padding(), "padding_mode {} chooses the padding, but {} was given too",
               op.attr<std::string>("padding_mode"), Shape(op.attr<IntList>("padding")));
  if (mode == PaddingMode::causal) return with_causal_padding(window);
  return window.with_same_padding(
      spatial, mode == PaddingMode::same ? SamePadding::upper : SamePadding::lower);
}

AxisOrder::AxisOrder(const OpArguments& op, int spatial_rank)
    : spatial_rank_(spatial_rank),
      channels_first_(op.attr<DataFormat>("data_format") == DataFormat::channels_first) {}

Shape AxisOrder::spatial(const TensorSpec& tensor, std::string_view name) const {
  REQUIRE_TRUE(tensor.rank() == spatial_rank_ + 2,
               "{} must have rank {} (the batch, the channels and {} spatial), got the shape {}",
               name, spatial_rank_ + 2, spatial_rank_, tensor.shape);
  return Shape(std::span(tensor.shape.data() + first_spatial_axis(), spatial_rank_));
}

Shape AxisOrder::shape(int64_t batch, const Shape& spatial, int64_t channels) const {
  Shape all = spatial;
  all.insert(0, batch);
  all.insert(channel_axis(), channels);
  return all;
}

Window AxisOrder::over_all_axes(const Window& spatial) const {
  std::vector<WindowDimension> all(spatial_rank_ + 2);
  std::ranges::copy(spatial.dimensions(), all.begin() + first_spatial_axis());
  return Window(std::move(all));
}

Tensor AxisOrder::to_channels_last(const Tensor& tensor) const {
  return channels_first_ ? with_axis_moved(tensor, 1, spatial_rank_ + 1) : tensor;
}

}  // namespace ndops
