// Between colour spaces, and the adjustments that are made in them.

#include <numeric>

#include "core/slots/color_maps.h"
#include "ops/staging.h"

namespace ndops {
namespace {

// The matrices of analogue television, with the digits that TensorFlow gives them.
constexpr Color<double> kLuma{0.299, 0.587, 0.114};
constexpr MixChannels kRgbToYuv{
    kLuma, {-0.14714119, -0.28886916, 0.43601035}, {0.61497538, -0.51496512, -0.10001026}};
constexpr MixChannels kYuvToRgb{
    {1, 0, 1.13988303}, {1, -0.394642334, -0.58062185}, {1, 2.03206185, 0}};
constexpr MixChannels kRgbToYiq{
    kLuma, {0.59590059, -0.27455667, -0.32134392}, {0.2115, -0.52273617, 0.31119955}};
constexpr MixChannels kYiqToRgb{
    {1, 0.95598634, 0.6208248}, {1, -0.27201283, -0.64720424}, {1, -1.10674021, 1.70423049}};

OpBuilder& declare_color_map(OpBuilder& op) {
  return op.family("image")
      .input("images", "Of any rank, with 3 channels.", Layout::hwc)
      .attr("axis", -1, "The channels' axis.")
      .output("result", "The shape of images.", Layout::hwc)
      .helper(helpers::map_colors)
      .helper(helpers::convert)
      .helper(helpers::copy)
      .allow("images", kFloats)
      .same("result", "images");
}

void color_map_shape(ShapeContext& op) {
  const TensorSpec& images = op.input("images");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), images.rank());
  REQUIRE_TRUE(images.dim(axis) == 3, "images must have 3 channels along axis {}, got shape {}",
               axis, images.shape);
  op.set_output("result", images.dtype, images.shape);
}

void map_colors(OpContext& op, const ColorMap& map) {
  const LaunchContext& context = op.launch();
  const Tensor& images = op.input("images");
  Shape channels_last = Shape::filled(images.rank(), 0);
  std::iota(channels_last.begin(), channels_last.end(), 0);
  std::swap(channels_last[normalize_axis(op.attr<int64_t>("axis"), images.rank())],
            channels_last.back());
  const DType dtype = summing_dtype(images.dtype());
  const Tensor colors = as_dtype(context, images.permute(channels_last), dtype).contiguous(context);
  const Tensor result = op.output("result").permute(channels_last);
  if (result.dtype() == dtype && result.is_contiguous()) {
    return helpers::map_colors(context, colors, map, result);
  }
  const Tensor mapped = Tensor::empty(dtype, colors.shape(), context.device);
  helpers::map_colors(context, colors, map, mapped);
  result.copy_from(as_dtype(context, mapped, result.dtype()), context);
}

void declare_contrast(OpBuilder& op) {
  op.family("image")
      .input("images", "[..., height, width, channels].", Layout::hwc)
      .required_attr<double>("factor", "What multiplies each distance from the mean.")
      .attribute_input("factor")
      .output("result", "The shape of images.", Layout::hwc)
      .helper(helpers::convert)
      .composed_of({"reduce_mean", "subtract", "multiply", "add"})
      .allow("images", kFloats)
      .same("result", "images");
}

void contrast_shape(ShapeContext& op) {
  const TensorSpec& images = op.input("images");
  REQUIRE_TRUE(images.rank() >= 3, "images must be [..., height, width, channels], got shape {}",
               images.shape);
  op.set_output("result", images.dtype, images.shape);
}

/// The means are over the axes from `first_axis` to the width.
void adjust_contrast(OpContext& op, int first_axis) {
  const LaunchContext& context = op.launch();
  const DType dtype = summing_dtype(op.input("images").dtype());
  const Tensor images = as_dtype(context, op.input("images"), dtype);
  IntList axes(images.rank() - 1 - first_axis);
  std::iota(axes.begin(), axes.end(), first_axis);
  const Tensor mean =
      call("reduce_mean", {images}, {{"axes", axes}, {"keep_dims", true}}, context)[0];
  const Tensor factor = scalar_of(dtype, op.attr<double>("factor")).to(context.device, context);
  compute_result_as(op, dtype, [&](const Tensor& result) {
    call("subtract", {images, mean}, {}, context, {result});
    call("multiply", {result, factor}, {}, context, {result});
    call("add", {result, mean}, {}, context, {result});
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): this expands to declarations.
#define DECLARE_COLOR_SPACE_OP(name, map, text) \
  DECLARE_OP(name).doc(text);                   \
  DECLARE_TYPES(name) {                         \
    declare_color_map(types);                   \
  }                                             \
  DECLARE_SHAPE_FN(name) {                      \
    color_map_shape(op);                        \
  }                                             \
  OP_IMPL(name) {                               \
    map_colors(op, map);                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

DECLARE_COLOR_SPACE_OP(rgb_to_hsv, RgbToHsv(),
                       "Converts RGB to hue and saturation, from 0 to 1, and the largest channel.")
DECLARE_COLOR_SPACE_OP(hsv_to_rgb, HsvToRgb(), "Undoes rgb_to_hsv.")
DECLARE_COLOR_SPACE_OP(rgb_to_yuv, kRgbToYuv, "Converts RGB to the analogue YUV of BT.601.")
DECLARE_COLOR_SPACE_OP(yuv_to_rgb, kYuvToRgb, "Undoes rgb_to_yuv.")
DECLARE_COLOR_SPACE_OP(rgb_to_yiq, kRgbToYiq, "Converts RGB to NTSC's YIQ.")
DECLARE_COLOR_SPACE_OP(yiq_to_rgb, kYiqToRgb, "Undoes rgb_to_yiq.")

DECLARE_OP(adjust_hue)
    .doc("Turns the hue of RGB images.")
    .required_attr<double>("delta", "How far, where 1 is a whole turn.");

DECLARE_TYPES(adjust_hue) {
  declare_color_map(types).attribute_input("delta");
}

DECLARE_SHAPE_FN(adjust_hue) {
  color_map_shape(op);
}

OP_IMPL(adjust_hue) {
  map_colors(op, ShiftHue{op.attr<double>("delta")});
}

DECLARE_OP(adjust_saturation)
    .doc("Scales the saturation of RGB images, keeping it from 0 to 1.")
    .required_attr<double>("factor", "What multiplies it.");

DECLARE_TYPES(adjust_saturation) {
  declare_color_map(types).attribute_input("factor");
}

DECLARE_SHAPE_FN(adjust_saturation) {
  color_map_shape(op);
}

OP_IMPL(adjust_saturation) {
  map_colors(op, ScaleSaturation{op.attr<double>("factor")});
}

DECLARE_OP(adjust_contrast)
    .doc("Scales each channel about its mean over all the images together, as libnd4j does.");

DECLARE_TYPES(adjust_contrast) {
  declare_contrast(types);
}

DECLARE_SHAPE_FN(adjust_contrast) {
  contrast_shape(op);
}

OP_IMPL(adjust_contrast) {
  adjust_contrast(op, 0);
}

DECLARE_OP(adjust_contrast_v2)
    .doc("Scales each channel of each image about its own mean, as TensorFlow does.");

DECLARE_TYPES(adjust_contrast_v2) {
  declare_contrast(types);
}

DECLARE_SHAPE_FN(adjust_contrast_v2) {
  contrast_shape(op);
}

OP_IMPL(adjust_contrast_v2) {
  adjust_contrast(op, op.input("images").rank() - 3);
}

}  // namespace ndops
