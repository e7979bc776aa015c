// Resizing under the names and conventions of libnd4j and TensorFlow.

#include <algorithm>
#include <cmath>

#include "ops/image/resampling.h"
#include "ops/image/tensorflow_taps.h"
#include "ops/window/front_door.h"

namespace ndops {

template <>
struct Choices<ResizeMethod> {
  static constexpr std::string_view kName = "ResizeMethod";
  static constexpr std::array kValues{"bilinear", "nearest",  "bicubic",  "area",
                                      "gaussian", "lanczos3", "lanczos5", "mitchellcubic"};
};

namespace {

OpBuilder& declare_images_and_size(OpBuilder& op, std::string_view output_doc) {
  return uses_resampling(op)
      .family("image")
      .input("images", "[height, width, channels] or [batch, height, width, channels].",
             Layout::hwc)
      .required_attr<IntList>("size", "The new height and width.")
      .attribute_input("size")
      .output("result", output_doc, Layout::hwc);
}

OpBuilder& declare_float_resize(OpBuilder& op) {
  return declare_images_and_size(op, "The resized images, as float32 and not clipped.")
      .allow("images", kNumbers)
      .allow("result", {DType::float32});
}

OpBuilder& declare_corners(OpBuilder& op) {
  return op.attr("align_corners", false, "Whether the centres of the corner pixels stay in place.");
}

void declare_alignment(OpBuilder& op) {
  declare_corners(op).attr("half_pixel_centers", false,
                           "Whether the outer edges stay in place. With neither, only the centre "
                           "of the first pixel does.");
}

OpBuilder& declare_aspect(OpBuilder& op) {
  return op.attr("preserve_aspect_ratio", false,
                 "Whether to scale both sides alike, to the largest result that fits in size.");
}

void shape_with_alignment(ShapeContext& op, DType dtype) {
  REQUIRE_TRUE(!op.attr<bool>("align_corners") || !op.attr<bool>("half_pixel_centers"),
               "align_corners and half_pixel_centers exclude each other");
  op.set_output("result", dtype, resized_shape(op.input("images"), op.attr<IntList>("size")));
}

void shape_with_aspect(ShapeContext& op) {
  const TensorSpec& images = op.input("images");
  Shape shape = resized_shape(images, op.attr<IntList>("size"));
  if (op.attr<bool>("preserve_aspect_ratio")) {
    const int y = height_axis(images);
    const auto ratio = [&](int axis) {
      return static_cast<float>(shape[axis]) / static_cast<float>(images.shape[axis]);
    };
    const float scale = std::min(ratio(y), ratio(y + 1));
    for (const int axis : {y, y + 1}) {
      shape[axis] = std::max<int64_t>(1, std::llrint(scale * static_cast<float>(images.dim(axis))));
    }
  }
  op.set_output("result", DType::float32, shape);
}

void run(OpContext& op, const TensorFlowResize& resize) {
  resample_image(op.launch(), op.input("images"), resize, op.output("result"));
}

void run_with_alignment(OpContext& op, ResizeMethod method) {
  run(op, {method, op.attr<bool>("align_corners"), op.attr<bool>("half_pixel_centers")});
}

void declare_upsampling(OpBuilder& op, std::string_view axes) {
  uses_resampling(op)
      .family("image")
      .input("x", fmt::format("[batch, {}, channels], or with the channels second.", axes))
      .required_attr<IntList>("factors", "How often to repeat along each axis, or one for all.")
      .output("result", "x with each spatial size multiplied.")
      .allow("x", kNumbersAndBool)
      .same("result", "x");
  declare_data_format(op);
}

void upsampling_shape(ShapeContext& op, int rank) {
  const TensorSpec& x = op.input("x");
  const AxisOrder order(op, rank);
  Shape sizes = order.spatial(x);
  const Shape factors = per_axis_attr(op, "factors", rank);
  for (int k = 0; k < rank; ++k) {
    REQUIRE_TRUE(factors[k] >= 1, "factors must be at least 1, got {}", factors);
    sizes[k] = checked_multiply(sizes[k], factors[k]);
  }
  op.set_output("result", x.dtype, order.shape(x.dim(0), sizes, x.dim(order.channel_axis())));
}

void upsample(OpContext& op) {
  const Tensor& x = op.input("x");
  const Tensor& result = op.output("result");
  std::vector<AxisTaps> axes;
  for (int k = 0; k < x.rank() - 2; ++k) {
    const int axis = AxisOrder(op, x.rank() - 2).first_spatial_axis() + k;
    const int64_t factor = result.dim(axis) / x.dim(axis);
    axes.push_back({axis, picking_taps(x.dim(axis), result.dim(axis), [&](int64_t i) {
                      return static_cast<double>(i) / static_cast<double>(factor);
                    })});
  }
  resample_axes(op.launch(), x, std::move(axes), result);
}

}  // namespace

DECLARE_OP(resize_bilinear).doc("Resizes images linearly, as TensorFlow's ResizeBilinear does.");

DECLARE_TYPES(resize_bilinear) {
  declare_alignment(declare_float_resize(types));
}

DECLARE_SHAPE_FN(resize_bilinear) {
  shape_with_alignment(op, DType::float32);
}

OP_IMPL(resize_bilinear) {
  run_with_alignment(op, ResizeMethod::bilinear);
}

DECLARE_OP(resize_bicubic)
    .doc(
        "Resizes images by cubics, as TensorFlow's ResizeBicubic does.\n\n"
        "The coefficient is -0.5 with half_pixel_centers, and else -0.75.");

DECLARE_TYPES(resize_bicubic) {
  declare_alignment(declare_float_resize(types));
}

DECLARE_SHAPE_FN(resize_bicubic) {
  shape_with_alignment(op, DType::float32);
}

OP_IMPL(resize_bicubic) {
  run_with_alignment(op, ResizeMethod::bicubic);
}

DECLARE_OP(resize_nearest_neighbor)
    .doc("Resizes images by copying pixels, as TensorFlow's ResizeNearestNeighbor does.");

DECLARE_TYPES(resize_nearest_neighbor) {
  declare_alignment(declare_images_and_size(types, "The resized images."));
  types.allow("images", kNumbersAndBool).same("result", "images");
}

DECLARE_SHAPE_FN(resize_nearest_neighbor) {
  shape_with_alignment(op, op.input("images").dtype);
}

OP_IMPL(resize_nearest_neighbor) {
  run_with_alignment(op, ResizeMethod::nearest);
}

DECLARE_OP(resize_area)
    .doc("Resizes images to the mean of what each pixel covers, as TensorFlow's ResizeArea does.");

DECLARE_TYPES(resize_area) {
  declare_corners(declare_float_resize(types));
}

DECLARE_SHAPE_FN(resize_area) {
  op.set_output("result", DType::float32,
                resized_shape(op.input("images"), op.attr<IntList>("size")));
}

OP_IMPL(resize_area) {
  run(op, {ResizeMethod::area, op.attr<bool>("align_corners")});
}

DECLARE_OP(image_resize)
    .doc("Resizes images with half-pixel centres, as tf.image.resize of TensorFlow 2 does.")
    .attr("method", ResizeMethod::bilinear, "The filter.")
    .attr("antialias", false,
          "Whether the filter widens by the factor that a side shrinks. It does not affect nearest "
          "and area.");

DECLARE_TYPES(image_resize) {
  declare_aspect(declare_float_resize(types));
}

DECLARE_SHAPE_FN(image_resize) {
  shape_with_aspect(op);
}

OP_IMPL(image_resize) {
  run(op, {.method = op.attr<ResizeMethod>("method"), .antialias = op.attr<bool>("antialias")});
}

DECLARE_OP(resize_images)
    .doc("Resizes images without half-pixel centres, as TensorFlow 1's resize_images does.")
    .attr("method", ResizeMethod::bilinear, "The filter: bilinear, nearest, bicubic or area.");

DECLARE_TYPES(resize_images) {
  declare_aspect(declare_corners(declare_float_resize(types)));
}

DECLARE_SHAPE_FN(resize_images) {
  REQUIRE_TRUE(op.attr<ResizeMethod>("method") <= ResizeMethod::area,
               "method must be bilinear, nearest, bicubic or area; image_resize has {}",
               op.attr<std::string>("method"));
  shape_with_aspect(op);
}

OP_IMPL(resize_images) {
  run(op, {op.attr<ResizeMethod>("method"), op.attr<bool>("align_corners"), false});
}

DECLARE_OP(upsampling2d).alias("upsampling").doc("Repeats each row and column of images.");

DECLARE_TYPES(upsampling2d) {
  declare_upsampling(types, "height, width");
}

DECLARE_SHAPE_FN(upsampling2d) {
  upsampling_shape(op, 2);
}

OP_IMPL(upsampling2d) {
  upsample(op);
}

DECLARE_OP(upsampling3d).doc("Repeats each plane, row and column of volumes.");

DECLARE_TYPES(upsampling3d) {
  declare_upsampling(types, "depth, height, width");
}

DECLARE_SHAPE_FN(upsampling3d) {
  upsampling_shape(op, 3);
}

OP_IMPL(upsampling3d) {
  upsample(op);
}

}  // namespace ndops
