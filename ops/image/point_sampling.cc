#include "ops/image/point_sampling.h"
#include "ops/staging.h"

namespace ndops {

OpBuilder& uses_point_sampling(OpBuilder& op) {
  return op.helper(helpers::sample_points).helper(helpers::convert).helper(helpers::copy);
}

Tensor sampled_source(const LaunchContext& context, const Tensor& images, DType dtype,
                      int64_t points) {
  constexpr int64_t kFewestChannels = 16;
  constexpr int64_t kPixelsPerPoint = 4;
  const int64_t channels = images.dim(1);
  if (images.strides()[1] != 1 &&
      (channels < kFewestChannels || images.size() / channels / kPixelsPerPoint > points)) {
    return as_dtype(context, images, dtype);
  }
  Shape to_last{0};
  Shape to_first{0, images.rank() - 1};
  for (int axis = 2; axis < images.rank(); ++axis) {
    to_last.push_back(axis);
    to_first.push_back(axis - 1);
  }
  to_last.push_back(1);
  return as_dtype(context, images.permute(to_last), dtype).contiguous(context).permute(to_first);
}

void require_pixels(const Shape& images, const Shape& result) {
  REQUIRE_TRUE(element_count(images) > 0 || element_count(result) == 0,
               "there is nothing to sample in the shape {}", images);
}

Tensor points_then_channels(const Tensor& result) {
  const int64_t points = result.size() / result.dim(0) / result.dim(1);
  return result.reshape({result.dim(0), result.dim(1), points}).permute({0, 2, 1});
}

}  // namespace ndops
