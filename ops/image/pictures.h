#pragma once

#include "ops/image/resampling.h"

// For ops that take pictures of any of the three ranks.

namespace ndops {

inline constexpr std::string_view kImageDoc =
    "[height, width], [height, width, channels] or [batch, height, width, channels].";

/// The shape of such pictures as [batch, height, width, channels]. Refuses any other rank.
inline Shape batch_shape(const TensorSpec& image) {
  const int y = height_axis(image);
  return {y == 0 ? 1 : image.shape[0], image.shape[y], image.shape[y + 1],
          image.rank() == 2 ? 1 : image.shape.back()};
}

inline Tensor as_batch(const LaunchContext& context, const Tensor& image) {
  return image.reshape(batch_shape(image.spec()), context);
}

/// Refuses a list attribute that has neither one number nor one for each channel.
inline void require_per_channel(const OpArguments& op, std::string_view name, int64_t channels) {
  const int64_t count = std::ssize(op.attr<FloatList>(name));
  REQUIRE_TRUE(count == 1 || count == channels,
               "{} must hold one number, or one for each of the {} channels, got {}", name,
               channels, count);
}

/// Such a list's number for a channel.
inline double of_channel(const FloatList& numbers, int64_t channel) {
  return numbers[numbers.size() == 1 ? 0 : channel];
}

/// The attribute "fill" as one pixel of the dtype, on the CPU. Refuses what the dtype cannot hold.
Tensor fill_color(const OpArguments& op, DType dtype, int64_t channels);

}  // namespace ndops
