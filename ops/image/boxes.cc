#include "core/box_geometry.h"
#include "core/slots/image.h"
#include "ndops/op.h"

namespace ndops {
namespace {

const TensorSpec& batch_of_images(const OpArguments& op) {
  const TensorSpec& images = op.input("images");
  REQUIRE_TRUE(images.rank() == 4, "images must have rank 4 ([N, H, W, C]), got shape {}",
               images.shape);
  return images;
}

}  // namespace

DECLARE_OP(draw_bounding_boxes)
    .family("image")
    .doc(
        "Outlines boxes on a batch of images, pixel for pixel as TensorFlow does.\n\n"
        "Each coordinate is multiplied by (side - 1) in float32 and truncated. Inverted boxes, "
        "boxes with a NaN and whatever lies outside the image are not drawn. Later boxes cover "
        "earlier ones.")
    .input("images", "[batch, height, width, channels], with 1, 3 or 4 channels.", Layout::nhwc)
    .input("boxes", "[batch, box, 4]: ymin, xmin, ymax, xmax, from 0 to 1.")
    .optional_input(
        "colors",
        "[color, at least channels], used in turn by box index; from 0 to 255 for uint8 "
        "images. If absent or empty: TensorFlow's ten colours, or white on one channel.")
    .attr("thickness", 1, "The line width in pixels. It grows inward.")
    .output("canvas", "The images with the boxes drawn.", Layout::nhwc)
    .in_place("images")
    .helper(helpers::draw_bounding_boxes);

DECLARE_TYPES(draw_bounding_boxes) {
  types.allow("images", kCanvasTypes).same("canvas", "images");
  types.allow("boxes", {DType::float32}).allow("colors", {DType::float32});
}

DECLARE_SHAPE_FN(draw_bounding_boxes) {
  const TensorSpec& images = batch_of_images(op);
  const TensorSpec& boxes = op.input("boxes");
  const int64_t channels = images.dim(3);
  REQUIRE_TRUE(channels == 1 || channels == 3 || channels == 4,
               "images must have 1, 3 or 4 channels, got shape {}", images.shape);
  REQUIRE_TRUE(boxes.rank() == 3 && boxes.dim(2) == 4, "boxes must be [N, B, 4], got shape {}",
               boxes.shape);
  REQUIRE_TRUE(boxes.dim(0) == images.dim(0),
               "images {} and boxes {} must have the same batch size", images.shape, boxes.shape);
  if (op.has_input("colors") && element_count(op.input("colors").shape) > 0) {
    const TensorSpec& colors = op.input("colors");
    REQUIRE_TRUE(colors.rank() == 2 && colors.dim(1) >= channels,
                 "colors must be [K, at least {}], got shape {}", channels, colors.shape);
  }
  const auto thickness = op.attr<int64_t>("thickness");
  REQUIRE_TRUE(thickness >= 1, "thickness must be at least 1, got {}", thickness);
  op.set_output("canvas", images.dtype, images.shape);
}

OP_IMPL(draw_bounding_boxes) {
  helpers::draw_bounding_boxes(op.launch(), op.contiguous_input("images"),
                               op.contiguous_input("boxes"), op.contiguous_input("colors"),
                               op.attr<int64_t>("thickness"), op.output("canvas"));
}

DECLARE_OP(normalize_boxes)
    .family("image")
    .doc(
        "Turns boxes of pixels into the boxes that draw_bounding_boxes takes.\n\n"
        "They are drawn on exactly the same pixels, which plain division by (side - 1) does not "
        "ensure. An inverted box, such as that of a missing label, becomes NaN and is not drawn.")
    .input("boxes", "[..., 4]: ymin, xmin, ymax, xmax in pixels, all inclusive.")
    .input("images",
           "[batch, height, width, channels], read only for its height and width, which may be "
           "up to 4,194,304.",
           Layout::nhwc)
    .output("normalized", "The shape of boxes, from 0 to 1 inside the image.")
    .helper(helpers::normalize_boxes);

DECLARE_TYPES(normalize_boxes) {
  types.allow("boxes", kIndices).allow("images", kNumbersAndBool);
  types.allow("normalized", {DType::float32});
}

DECLARE_SHAPE_FN(normalize_boxes) {
  const TensorSpec& images = batch_of_images(op);
  const TensorSpec& boxes = op.input("boxes");
  REQUIRE_TRUE(boxes.rank() >= 1 && boxes.dim(-1) == 4, "boxes must be [..., 4], got shape {}",
               boxes.shape);
  REQUIRE_TRUE(std::max(images.dim(1), images.dim(2)) <= kMaxNormalizedSide,
               "float32 cannot address the pixels of a side above {}, got shape {}",
               kMaxNormalizedSide, images.shape);
  op.set_output("normalized", DType::float32, boxes.shape);
}

OP_IMPL(normalize_boxes) {
  const Tensor& images = op.input("images");
  helpers::normalize_boxes(op.launch(), op.contiguous_input("boxes"), images.dim(1), images.dim(2),
                           op.output("normalized"));
}

}  // namespace ndops
