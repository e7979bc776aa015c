// The patches of each image are sampled into a matrix, which is multiplied by the filters.

#include "ops/image/point_sampling.h"
#include "ops/staging.h"
#include "ops/window/front_door.h"

namespace ndops {
namespace {

Window window_of(const OpArguments& op) {
  const TensorSpec& x = op.input("x");
  const TensorSpec& weights = op.input("weights");
  REQUIRE_TRUE(x.rank() == 4 && weights.rank() == 4,
               "x and weights must have rank 4, for two spatial axes, got shapes {} and {}",
               x.shape, weights.shape);
  return spatial_window(op, {weights.dim(2), weights.dim(3)}, {x.dim(2), x.dim(3)});
}

void require_shape(const OpArguments& op, std::string_view name, const Shape& shape) {
  REQUIRE_TRUE(!op.has_input(name) || op.input(name).shape == shape,
               "{} must have the shape {}, got {}", name, shape, op.input(name).shape);
}

DeformSampler::Slide slide_of(const WindowDimension& dimension) {
  return {dimension.size, dimension.stride, dimension.window_dilation, dimension.padding_low};
}

void convolve(const OpContext& op, const Tensor& result) {
  const LaunchContext& context = op.launch();
  const DType dtype = result.dtype();
  const Window window = window_of(op);
  const auto groups = op.attr<int64_t>("groups");
  const auto offset_groups = op.attr<int64_t>("offset_groups");
  const int64_t channels = op.input("x").dim(1);
  const int64_t taps = window[0].size * window[1].size;
  const int64_t positions = result.dim(2) * result.dim(3);
  const int64_t depth = taps * (channels / groups);
  const int64_t filters = result.dim(1) / groups;

  const Tensor offsets = dense_input_as(op, "offsets", dtype);
  const Tensor mask = dense_input_as(op, "mask", dtype);
  const Tensor weights = as_dtype(context, op.input("weights").permute({0, 2, 3, 1}), dtype)
                             .reshape({groups, filters, depth}, context);
  const Tensor patches = Tensor::empty(
      dtype, {positions, taps * offset_groups, channels / offset_groups}, context.device);
  for (int64_t n = 0; n < result.dim(0); ++n) {
    const Tensor source =
        sampled_source(context, op.input("x").slice(0, n, 1), dtype, positions * taps);
    const int64_t channel_stride = source.strides()[1];
    const DeformSampler sampler{offsets.select(0, n).bytes(),
                                mask.defined() ? mask.select(0, n).bytes() : nullptr,
                                sampled_axis(source, 2),
                                sampled_axis(source, 3),
                                slide_of(window[0]),
                                slide_of(window[1]),
                                positions,
                                result.dim(3),
                                offset_groups,
                                patches.dim(2) * channel_stride};
    helpers::sample_points(context, source, {sampler, channel_stride}, patches);
    const Tensor by_group = patches.reshape({positions, taps, groups, channels / groups})
                                .permute({2, 0, 1, 3})
                                .reshape({groups, positions, depth}, context);
    call("matmul", {weights, by_group}, {{"transpose_b", true}}, context,
         {result.select(0, n).reshape({groups, filters, positions})});
  }
  if (!op.has_input("bias")) return;
  call("add", {result, dense_input_as(op, "bias", dtype).reshape({result.dim(1), 1, 1})}, {},
       context, {result});
}

}  // namespace

DECLARE_OP(deformable_conv2d)
    .family("image")
    .doc(
        "Convolves images with each tap moved by an offset, as ONNX and torchvision do.\n\n"
        "Taps are sampled bilinearly, with 0 outside the image.")
    .input("x", "[batch, channels, height, width].")
    .input("weights", "[filters, channels / groups, kernel height, kernel width].")
    .input(
        "offsets",
        "[batch, offset_groups * taps * 2, rows, columns]: y and then x for each tap, in pixels.")
    .optional_input("bias", "[filters].")
    .optional_input("mask", "[batch, offset_groups * taps, rows, columns]: a factor for each tap.")
    .attr("groups", 1, "The number of runs of channels that have their own filters.")
    .attr("offset_groups", 1, "The number of runs of channels that have their own offsets.")
    .output("result", "[batch, filters, rows, columns].")
    .composed_of({"matmul", "add"});

DECLARE_TYPES(deformable_conv2d) {
  uses_point_sampling(declare_window_attributes(types)).allow("x", kFloats);
  for (const char* port : {"weights", "offsets", "bias", "mask", "result"}) types.same(port, "x");
}

DECLARE_SHAPE_FN(deformable_conv2d) {
  const Window window = window_of(op);
  const TensorSpec& x = op.input("x");
  const TensorSpec& weights = op.input("weights");
  const auto groups = op.attr<int64_t>("groups");
  const auto offset_groups = op.attr<int64_t>("offset_groups");
  REQUIRE_TRUE(groups > 0 && x.dim(1) % groups == 0 && weights.dim(0) % groups == 0 &&
                   weights.dim(1) == x.dim(1) / groups,
               "x {} and weights {} do not fit {} groups", x.shape, weights.shape, groups);
  REQUIRE_TRUE(offset_groups > 0 && x.dim(1) % offset_groups == 0,
               "offset_groups must divide the {} channels, got {}", x.dim(1), offset_groups);
  const Shape size = window.output_shape({x.dim(2), x.dim(3)});
  const int64_t taps = element_count({offset_groups, weights.dim(2), weights.dim(3)});
  require_shape(op, "offsets", {x.dim(0), checked_multiply(2, taps), size[0], size[1]});
  require_shape(op, "mask", {x.dim(0), taps, size[0], size[1]});
  require_shape(op, "bias", {weights.dim(0)});
  const Shape shape{x.dim(0), weights.dim(0), size[0], size[1]};
  require_pixels(x.shape, shape);
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(deformable_conv2d) {
  compute_result_as(op, summing_dtype(op.input("x").dtype()),
                    [&](const Tensor& result) { convolve(op, result); });
}

}  // namespace ndops
