#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ndops/op.h"

// What poolings and convolutions share: the attributes that describe their window, and the two
// orders of their axes.

namespace ndops {

enum class DataFormat : uint8_t { channels_last, channels_first };

template <>
struct Choices<DataFormat> {
  static constexpr std::string_view kName = "DataFormat";
  static constexpr std::array kValues{"channels_last", "channels_first"};
};

enum class PaddingMode : uint8_t { valid, same, same_lower, causal };

template <>
struct Choices<PaddingMode> {
  static constexpr std::string_view kName = "PaddingMode";
  static constexpr std::array kValues{"valid", "same", "same_lower", "causal"};
};

/// What the strides are when a call gives none.
enum class DefaultStride : uint8_t { one, kernel };

// These two declare attributes. Within DECLARE_TYPES, the builder is `types`.

/// Declares strides, padding, padding_mode and dilations, which spatial_window() reads.
OpBuilder& declare_window_attributes(OpBuilder& builder,
                                     DefaultStride default_stride = DefaultStride::one);
/// Declares data_format, which AxisOrder reads.
OpBuilder& declare_data_format(OpBuilder& builder);

/// A list attribute with a number for each of `rank` axes; a single number serves them all.
Shape per_axis_attr(const OpArguments& op, std::string_view name, int rank);

/// The window of `kernel` taps that those attributes describe over the `spatial` sizes of an input.
Window spatial_window(const OpArguments& op, const Shape& kernel, const Shape& spatial,
                      DefaultStride default_stride = DefaultStride::one);

/// Where data_format puts the batch, spatial and channel axes of a call's tensors.
class AxisOrder {
 public:
  AxisOrder(const OpArguments& op, int spatial_rank);

  int spatial_rank() const { return spatial_rank_; }
  int first_spatial_axis() const { return channels_first_ ? 2 : 1; }
  int channel_axis() const { return channels_first_ ? 1 : spatial_rank_ + 1; }

  /// The spatial sizes of the tensor called `name`. Refuses a wrong rank, so ask this first.
  Shape spatial(const TensorSpec& tensor, std::string_view name = "x") const;
  Shape shape(int64_t batch, const Shape& spatial, int64_t channels) const;
  /// `spatial` with trivial dimensions for the batch and the channels.
  Window over_all_axes(const Window& spatial) const;

  /// A view as [batch, spatial..., channels] of a tensor in this order.
  Tensor to_channels_last(const Tensor& tensor) const;

 private:
  int spatial_rank_;
  bool channels_first_;
};

}  // namespace ndops
