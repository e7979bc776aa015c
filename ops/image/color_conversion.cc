// Colour spaces in OpenCV's ranges, and alpha.

#include "core/slots/color_conversion.h"

#include "ops/image/pictures.h"
#include "ops/staging.h"

namespace ndops {
namespace {

enum class ColorSpace : uint8_t { gray, rgb, bgr, rgba, bgra, hsv, ycbcr, ycrcb, lab };

}  // namespace

template <>
struct Choices<ColorSpace> {
  static constexpr std::string_view kName = "ColorSpace";
  static constexpr std::array kValues{"gray", "rgb",   "bgr",   "rgba", "bgra",
                                      "hsv",  "ycbcr", "ycrcb", "lab"};
};

namespace {

PixelFormat format_of(ColorSpace space) {
  constexpr std::array<PixelFormat, Choices<ColorSpace>::kValues.size()> kFormats{{
      {ColorModel::gray, 1, {0, 0, 0}},
      {ColorModel::rgb, 3, {0, 1, 2}},
      {ColorModel::rgb, 3, {2, 1, 0}},
      {ColorModel::rgb, 4, {0, 1, 2}},
      {ColorModel::rgb, 4, {2, 1, 0}},
      {ColorModel::hsv, 3, {0, 1, 2}},
      {ColorModel::ycbcr, 3, {0, 1, 2}},
      {ColorModel::ycbcr, 3, {0, 2, 1}},
      {ColorModel::lab, 3, {0, 1, 2}},
  }};
  return kFormats[static_cast<int>(space)];
}

/// The pictures' shape without their channels.
Shape pixels_of(const TensorSpec& image) {
  height_axis(image);
  Shape shape = image.shape;
  if (shape.size() > 2) shape.erase(shape.size() - 1);
  return shape;
}

Shape with_channels(const TensorSpec& image, int64_t channels) {
  Shape shape = pixels_of(image);
  shape.push_back(channels);
  return shape;
}

/// The mask in the range of pictures of this dtype.
Tensor as_alpha(const LaunchContext& context, const Tensor& mask, DType dtype) {
  const auto apply = [&](std::string_view op, const Tensor& x, double number) {
    const Tensor operand = scalar_of(x.dtype(), number).to(context.device, context);
    return call(op, {x, operand}, {}, context)[0];
  };
  if (mask.dtype() == dtype) return mask.contiguous(context);
  if (dtype == DType::uint8 && mask.dtype() == DType::boolean) {
    return apply("multiply", as_dtype(context, mask, dtype), 255);
  }
  const Tensor floats = as_dtype(context, mask, DType::float32);
  if (dtype == DType::uint8) {
    return as_dtype(context, apply("add", apply("multiply", floats, 255), 0.5), dtype);
  }
  return mask.dtype() == DType::uint8 ? apply("divide", floats, 255) : floats;
}

}  // namespace

DECLARE_OP(convert_color)
    .family("image")
    .doc(
        "Converts pictures from one colour space to another, with the ranges of OpenCV's "
        "cvtColor.\n\n"
        "For uint8, hue is in units of 2 degrees, the a and b of lab are offset by 128, and all "
        "else runs from 0 to 255. For float32, hue is in degrees, the lightness of lab runs to "
        "100, its a and b are signed, and all else runs from 0 to 1. ycbcr is that of JPEG, and "
        "lab that of sRGB under D65. Alpha is kept, dropped without blending, or added as opaque.")
    .input("image", kImageDoc)
    .attr("source", ColorSpace::rgb, "What image holds.")
    .required_attr<ColorSpace>("target", "What the result holds.")
    .output("result", "The same pictures, with a last axis of 1, 3 or 4 channels.")
    .helper(helpers::convert_color);

DECLARE_TYPES(convert_color) {
  types.allow("image", kPixelTypes).same("result", "image");
}

DECLARE_SHAPE_FN(convert_color) {
  const TensorSpec& image = op.input("image");
  const int channels = format_of(op.attr<ColorSpace>("source")).channels;
  REQUIRE_TRUE(batch_shape(image)[3] == channels,
               "the source {} has {} in its last dimension, but image has the shape {}",
               op.attr<std::string>("source"), channels, image.shape);
  op.set_output("result", image.dtype,
                with_channels(image, format_of(op.attr<ColorSpace>("target")).channels));
}

OP_IMPL(convert_color) {
  helpers::convert_color(op.launch(), op.contiguous_input("image"),
                         format_of(op.attr<ColorSpace>("source")), Tensor(),
                         format_of(op.attr<ColorSpace>("target")), op.output("result"));
}

DECLARE_OP(join_alpha)
    .family("image")
    .doc("Makes RGBA pictures whose alpha is a mask, as for a cut-out.")
    .input("image",
           "[height, width], [height, width, channels] or [batch, height, width, channels], with "
           "1, 3 or 4 channels. Any alpha that it has is replaced.")
    .input("mask",
           "One value for each pixel, with or without a last axis of 1. Opaque is true, 255 for "
           "uint8, and 1 for floats.")
    .output("result", "The same pictures with 4 channels.")
    .helper(helpers::convert_color)
    .helper(helpers::convert)
    .composed_of({"add", "multiply", "divide"});

DECLARE_TYPES(join_alpha) {
  types.allow("image", kPixelTypes)
      .allow("mask", kFloats | DTypeSet{DType::boolean, DType::uint8})
      .same("result", "image");
}

DECLARE_SHAPE_FN(join_alpha) {
  const TensorSpec& image = op.input("image");
  const Shape& mask = op.input("mask").shape;
  const int64_t channels = batch_shape(image)[3];
  REQUIRE_TRUE(channels == 1 || channels == 3 || channels == 4,
               "image must have 1, 3 or 4 channels, got shape {}", image.shape);
  REQUIRE_TRUE(mask == pixels_of(image) || mask == with_channels(image, 1),
               "mask must have the shape {} or {}, got {}", pixels_of(image),
               with_channels(image, 1), mask);
  op.set_output("result", image.dtype, with_channels(image, 4));
}

OP_IMPL(join_alpha) {
  const Tensor image = op.contiguous_input("image");
  const int64_t channels = batch_shape(image.spec())[3];
  const ColorSpace source = channels == 1   ? ColorSpace::gray
                            : channels == 3 ? ColorSpace::rgb
                                            : ColorSpace::rgba;
  helpers::convert_color(op.launch(), image, format_of(source),
                         as_alpha(op.launch(), op.input("mask"), image.dtype()),
                         format_of(ColorSpace::rgba), op.output("result"));
}

DECLARE_OP(alpha_composite)
    .family("image")
    .doc(
        "Lays pictures with alpha over a background.\n\n"
        "Colours are not multiplied by their alpha, and opaque is 255 for uint8 and 1 for float32.")
    .input("background",
           "[..., 3] if opaque or else [..., 4]. It broadcasts to the foreground's pixels, so it "
           "may be a single colour.")
    .input("foreground", "[..., 4], with alpha last.")
    .output("result", "The foreground's shape, with the background's channels.")
    .helper(helpers::alpha_composite)
    .helper(helpers::copy);

DECLARE_TYPES(alpha_composite) {
  types.allow("background", kPixelTypes)
      .same("foreground", "background")
      .same("result", "background");
}

DECLARE_SHAPE_FN(alpha_composite) {
  const Shape& back = op.input("background").shape;
  Shape shape = op.input("foreground").shape;
  REQUIRE_TRUE(!shape.empty() && shape.back() == 4, "foreground must have 4 channels, got shape {}",
               shape);
  REQUIRE_TRUE(!back.empty() && (back.back() == 3 || back.back() == 4),
               "background must have 3 or 4 channels, got shape {}", back);
  shape.back() = back.back();
  REQUIRE_TRUE(broadcast_shapes(back, shape) == shape,
               "background must broadcast to {}, got shape {}", shape, back);
  op.set_output("result", op.input("background").dtype, shape);
}

OP_IMPL(alpha_composite) {
  const Tensor& result = op.output("result");
  helpers::alpha_composite(
      op.launch(), op.input("background").broadcast_to(result.shape()).contiguous(op.launch()),
      op.contiguous_input("foreground"), result);
}

}  // namespace ndops
