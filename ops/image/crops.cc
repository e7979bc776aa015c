// Cutting boxes and patches out of images.

#include "core/interpolation.h"
#include "ops/image/point_sampling.h"
#include "ops/staging.h"
#include "ops/window/front_door.h"
#include "ops/window/regions.h"

namespace ndops {
namespace {

enum class RoiPooling : uint8_t { average, max };

}  // namespace

template <>
struct Choices<RoiPooling> {
  static constexpr std::string_view kName = "RoiPooling";
  static constexpr std::array kValues{"average", "max"};
};

namespace {

constexpr std::string_view kIndicesDoc = "[box]: the place in the batch of each box's image.";

/// The number of boxes, and the height and width that each gets.
Shape checked_crops(const OpArguments& op) {
  const Shape& images = op.input("images").shape;
  const Shape& boxes = op.input("boxes").shape;
  REQUIRE_TRUE(images.size() == 4, "images must have rank 4, got shape {}", images);
  REQUIRE_TRUE(boxes.size() == 2 && boxes[1] == 4, "boxes must be [box, 4], got shape {}", boxes);
  REQUIRE_TRUE(op.input("image_indices").shape == Shape{boxes[0]},
               "image_indices must be [{}], got shape {}", boxes[0],
               op.input("image_indices").shape);
  const Shape size = per_axis_attr(op, "size", 2);
  REQUIRE_TRUE(size[0] > 0 && size[1] > 0, "size must be positive, got {}", size);
  return {boxes[0], size[0], size[1]};
}

/// The inputs as a sampler reads them.
class Crops {
 public:
  /// `images` is [batch, channels, height, width].
  Crops(const OpContext& op, const Tensor& images, DType dtype)
      : shape_(checked_crops(op)),
        boxes_(dense_input_as(op, "boxes", dtype)),
        indices_(dense_input_as(op, "image_indices", DType::int64)),
        source_(sampled_source(op.launch(), images, dtype, element_count(shape_))) {
    const Tensor on_host = indices_.to(Device{}, op.launch());
    for (const int64_t index : std::span(on_host.data<int64_t>(), on_host.size())) {
      REQUIRE_TRUE(index >= 0 && index < images.dim(0),
                   "image_indices holds {}, but there are {} images", index, images.dim(0));
    }
  }

  BoxGeometry geometry() const {
    return {boxes_.bytes(),
            indices_.data<int64_t>(),
            source_.strides()[0],
            sampled_axis(source_, 2),
            sampled_axis(source_, 3),
            shape_[1],
            shape_[2]};
  }

  template <class Sampler>
  void sample(const LaunchContext& context, const Sampler& sampler, const Tensor& target) const {
    helpers::sample_points(context, source_, {sampler, source_.strides()[1]}, target);
  }

 private:
  Shape shape_;
  Tensor boxes_;
  Tensor indices_;
  Tensor source_;
};

Window patch_window(const OpArguments& op) {
  const TensorSpec& images = op.input("images");
  REQUIRE_TRUE(images.rank() == 4, "images must be [N, H, W, C], got shape {}", images.shape);
  return spatial_window(op, per_axis_attr(op, "kernel", 2), {images.dim(1), images.dim(2)});
}

}  // namespace

DECLARE_OP(crop_and_resize)
    .family("image")
    .doc("Cuts boxes out of images and resizes them all to one size, as TensorFlow does.")
    .input("images", "[batch, height, width, channels].", Layout::nhwc)
    .input("boxes",
           "[box, 4]: ymin, xmin, ymax, xmax, where 0 and 1 are the centres of the end pixels. An "
           "inverted box gives a flipped crop.")
    .input("image_indices", kIndicesDoc)
    .required_attr<IntList>("size", "The height and width of each crop, or one for both.")
    .attr("method", Interpolation::linear, "nearest or linear.")
    .attr("extrapolation_value", 0.0, "What the parts of a box outside its image give.")
    .attribute_input("size")
    .output("result", "[box, height, width, channels].", Layout::nhwc);

DECLARE_TYPES(crop_and_resize) {
  uses_point_sampling(types).allow("images", kNumbers).allow("boxes", kFloats);
  types.allow("image_indices", kIndices).allow("result", {DType::float32});
}

DECLARE_SHAPE_FN(crop_and_resize) {
  Shape shape = checked_crops(op);
  REQUIRE_TRUE(op.attr<Interpolation>("method") != Interpolation::cubic,
               "method must be nearest or linear, got cubic");
  shape.push_back(op.input("images").dim(3));
  require_pixels(op.input("images").shape, shape);
  op.set_output("result", DType::float32, shape);
}

OP_IMPL(crop_and_resize) {
  const Tensor& result = op.output("result");
  const Crops crops(op, op.input("images").permute({0, 3, 1, 2}), DType::float32);
  crops.sample(
      op.launch(),
      CropSampler{crops.geometry(), op.attr<Interpolation>("method") == Interpolation::nearest,
                  op.attr<double>("extrapolation_value")},
      result.reshape({result.dim(0), result.dim(1) * result.dim(2), result.dim(3)}));
}

DECLARE_OP(roi_align)
    .family("image")
    .doc(
        "Pools each box of a feature map into a grid of bins, as ONNX and torchvision do.\n\n"
        "A bin takes evenly spaced bilinear samples. Those more than a pixel outside count as 0.")
    .input("images", "[batch, channels, height, width].")
    .input("boxes", "[box, 4]: xmin, ymin, xmax, ymax.")
    .input("image_indices", kIndicesDoc)
    .required_attr<IntList>("size", "The bins along the height and the width, or one for both.")
    .attr("spatial_scale", 1.0, "What turns the boxes' coordinates into pixels of images.")
    .attr("sampling_ratio", 0,
          "A bin's samples along each axis, up to 1024. 0 takes its length, rounded up.")
    .attr("aligned", true,
          "Whether pixel k covers k to k + 1. Otherwise its centre is k, and boxes are at least a "
          "pixel long.")
    .attr("pooling", RoiPooling::average,
          "The samples' mean, or as in ONNX the largest weighted pixel of any sample.")
    .output("result", "[box, channels, height, width].");

DECLARE_TYPES(roi_align) {
  uses_point_sampling(types).allow("images", kFloats).allow("boxes", kFloats);
  types.allow("image_indices", kIndices).same("result", "images");
}

DECLARE_SHAPE_FN(roi_align) {
  Shape shape = checked_crops(op);
  const auto ratio = op.attr<int64_t>("sampling_ratio");
  REQUIRE_TRUE(ratio >= 0 && ratio <= 1024, "sampling_ratio must be from 0 to 1024, got {}", ratio);
  shape.insert(1, op.input("images").dim(1));
  require_pixels(op.input("images").shape, shape);
  op.set_output("result", op.input("images").dtype, shape);
}

OP_IMPL(roi_align) {
  const DType dtype = summing_dtype(op.input("images").dtype());
  compute_result_as(op, dtype, [&](const Tensor& result) {
    const Crops crops(op, op.input("images"), dtype);
    crops.sample(op.launch(),
                 RoiSampler{crops.geometry(), op.attr<double>("spatial_scale"),
                            op.attr<int64_t>("sampling_ratio"), op.attr<bool>("aligned"),
                            op.attr<RoiPooling>("pooling") == RoiPooling::max},
                 points_then_channels(result));
  });
}

DECLARE_OP(extract_image_patches)
    .family("image")
    .doc("Copies the patch under each position of a window into the channels. Padding is 0.")
    .input("images", "[batch, height, width, channels].", Layout::nhwc)
    .required_attr<IntList>("kernel", "The patches' height and width, or one for both.")
    .output("result", "[batch, rows, columns, kernel height * kernel width * channels].")
    .helper(helpers::copy);

DECLARE_TYPES(extract_image_patches) {
  declare_window_attributes(types).allow("images", kNumbersAndBool).same("result", "images");
}

DECLARE_SHAPE_FN(extract_image_patches) {
  const TensorSpec& images = op.input("images");
  const Window window = patch_window(op);
  const Shape positions = window.output_shape({images.dim(1), images.dim(2)});
  op.set_output("result", images.dtype,
                {images.dim(0), positions[0], positions[1],
                 element_count({window[0].size, window[1].size, images.dim(3)})});
}

OP_IMPL(extract_image_patches) {
  const Tensor& images = op.input("images");
  const Tensor& result = op.output("result");
  const Window window = patch_window(op);
  const Tensor zero = scalar_of(images.dtype(), 0);
  const int64_t channels = images.dim(3);
  for_each_tap(window, {images.dim(1), images.dim(2)}, 1,
               [&](const Shape& tap, const Region& outputs, const Region& inputs) {
                 const Tensor part =
                     result.slice(3, (tap[0] * window[1].size + tap[1]) * channels, channels);
                 fill_outside(op.launch(), part, outputs, zero);
                 outputs.of(part).copy_from(inputs.of(images), op.launch());
               });
}

}  // namespace ndops
