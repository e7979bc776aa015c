// Between images and the patches under a window.

#include "core/slots/elementwise.h"
#include "ops/staging.h"
#include "ops/window/front_door.h"
#include "ops/window/regions.h"

namespace ndops {
namespace {

/// The batch and the channels come before it.
constexpr int kFirstSpatialAxis = 2;

Shape spatial_part(const Shape& shape, int count) {
  return Shape(std::span(shape.data() + kFirstSpatialAxis, count));
}

/// The batch and channels of `x`, followed by the parts.
Shape shape_with(const TensorSpec& x, std::initializer_list<Shape> parts) {
  Shape shape{x.dim(0), x.dim(1)};
  for (const Shape& part : parts) {
    for (const int64_t size : part) shape.push_back(size);
  }
  return shape;
}

struct Patches {
  Shape image;
  Shape kernel;
  Window window;

  Shape columns_shape(const TensorSpec& x) const {
    return shape_with(x, {kernel, window.output_shape(image)});
  }
};

Patches patches_of_images(const OpArguments& op) {
  const TensorSpec& x = op.input("x");
  REQUIRE_TRUE(x.rank() > kFirstSpatialAxis,
               "x must be [batch, channels, spatial...], got the shape {}", x.shape);
  const Shape image = spatial_part(x.shape, x.rank() - kFirstSpatialAxis);
  const Shape kernel = per_axis_attr(op, "kernel", image.size());
  return {image, kernel, spatial_window(op, kernel, image)};
}

Patches patches_of_columns(const OpArguments& op) {
  const TensorSpec& x = op.input("x");
  REQUIRE_TRUE(x.rank() > kFirstSpatialAxis && x.rank() % 2 == 0,
               "x must be [batch, channels, kernel..., positions...], got the shape {}", x.shape);
  const int rank = (x.rank() - kFirstSpatialAxis) / 2;
  const Shape image = per_axis_attr(op, "size", rank);
  element_count(image);
  const Shape kernel = spatial_part(x.shape, rank);
  return {image, kernel, spatial_window(op, kernel, image)};
}

}  // namespace

DECLARE_OP(im2col)
    .family("window")
    .doc("Copies out the patch under each position of a sliding window.")
    .input("x", "[batch, channels, spatial...].")
    .required_attr<IntList>("kernel", "The window's size along each spatial axis, or one for all.")
    .output("result", "[batch, channels, kernel..., positions...].")
    .helper(helpers::copy);

DECLARE_TYPES(im2col) {
  types.allow("x", kNumbersAndBool).same("result", "x");
  declare_window_attributes(types).attr("padding_value", 0.0, "What the padding holds.");
}

DECLARE_SHAPE_FN(im2col) {
  const TensorSpec& x = op.input("x");
  require_holds_attr(op, "padding_value", x.dtype);
  op.set_output("result", x.dtype, patches_of_images(op).columns_shape(x));
}

OP_IMPL(im2col) {
  const Tensor& x = op.input("x");
  const Patches patches = patches_of_images(op);
  const Tensor value = scalar_of(x.dtype(), op.attr<double>("padding_value"));
  for_each_tap(patches.window, patches.image, kFirstSpatialAxis,
               [&](const Shape& tap, const Region& outputs, const Region& inputs) {
                 const Tensor plane = select_all(op.output("result"), kFirstSpatialAxis, tap);
                 fill_outside(op.launch(), plane, outputs, value);
                 outputs.of(plane).copy_from(inputs.of(x), op.launch());
               });
}

DECLARE_OP(col2im)
    .family("window")
    .doc(
        "Adds patches back into images, at the places from which im2col takes them.\n\n"
        "What falls on padding is dropped. Integers wrap around, and 16-bit floats are summed in "
        "float32.")
    .input("x", "[batch, channels, kernel..., positions...].")
    .required_attr<IntList>("size", "The images' size along each spatial axis, or one for all.")
    .attribute_input("size")
    .output("result", "[batch, channels, spatial...].")
    .helper(helpers::copy)
    .helper(helpers::convert)
    .composed_of({"add"});

DECLARE_TYPES(col2im) {
  types.allow("x", kNumbers).same("result", "x");
  declare_window_attributes(types);
}

DECLARE_SHAPE_FN(col2im) {
  const TensorSpec& x = op.input("x");
  const Patches patches = patches_of_columns(op);
  REQUIRE_TRUE(x.shape == patches.columns_shape(x),
               "the window {} over the size {} gives patches of the shape {}, but x is {}",
               patches.window, patches.image, patches.columns_shape(x), x.shape);
  op.set_output("result", x.dtype, shape_with(x, {patches.image}));
}

OP_IMPL(col2im) {
  const Tensor& x = op.input("x");
  const Patches patches = patches_of_columns(op);
  compute_result_as(op, summing_dtype(x.dtype()), [&](const Tensor& images) {
    images.copy_from(scalar_of(images.dtype(), 0), op.launch());
    if (x.size() == 0) return;
    for_each_tap(patches.window, patches.image, kFirstSpatialAxis,
                 [&](const Shape& tap, const Region& outputs, const Region& inputs) {
                   const Tensor sums = inputs.of(images);
                   const Tensor plane = select_all(x, kFirstSpatialAxis, tap);
                   call("add", {sums, outputs.of(plane)}, {}, op.launch(), {sums});
                 });
  });
}

}  // namespace ndops
