// Fitting a photo to a model's input, and taking the model's coordinates back to the photo.

#include <algorithm>
#include <cmath>

#include "core/integer_math.h"
#include "ops/image/pictures.h"
#include "ops/image/resample.h"
#include "ops/staging.h"

namespace ndops {
namespace {

constexpr int64_t kTransformSize = 6;
constexpr std::string_view kTransformDoc = "What letterbox gave for the photo.";

/// Where the photo goes along the height or the width.
struct Placement {
  int64_t start;
  int64_t length;
  /// With the margins.
  int64_t total;
};

std::array<Placement, 2> placements_of(const OpArguments& op) {
  const TensorSpec& image = op.input("image");
  const IntList& size = op.attr<IntList>("size");
  const int64_t stride = op.attr<int64_t>("stride");
  const int y = height_axis(image);
  const auto source = [&](int side) { return static_cast<double>(image.dim(y + side)); };
  std::array<double, 2> scales{size[0] / source(0), size[1] / source(1)};
  if (op.attr<bool>("keep_aspect")) scales.fill(std::min(scales[0], scales[1]));
  std::array<Placement, 2> placements{};
  for (const int side : {0, 1}) {
    const double scale = op.attr<bool>("enlarge") ? scales[side] : std::min(scales[side], 1.0);
    const auto length = std::clamp<int64_t>(std::llrint(source(side) * scale), 1, size[side]);
    const int64_t total = stride == 0 ? size[side] : round_up(length, stride);
    placements[side] = {op.attr<bool>("centered") ? (total - length) / 2 : 0, length, total};
  }
  return placements;
}

/// Paints what lies outside the placements in [batch, height, width, channels].
void fill_margins(const LaunchContext& context, const Tensor& canvas,
                  const std::array<Placement, 2>& placements, const Tensor& color) {
  const auto [rows, columns] = placements;
  if (rows.length == rows.total && columns.length == columns.total) return;
  // Whole rows copy far faster than single pixels do.
  const Tensor line =
      color.broadcast_to({columns.total, color.size()}).clone().to(context.device, context);
  const auto paint = [&](int64_t top, int64_t bottom, int64_t left, int64_t right) {
    if (top == bottom || left == right) return;
    canvas.slice(1, top, bottom - top)
        .slice(2, left, right - left)
        .copy_from(line.slice(0, left, right - left), context);
  };
  const int64_t bottom = rows.start + rows.length;
  paint(0, rows.start, 0, columns.total);
  paint(bottom, rows.total, 0, columns.total);
  paint(rows.start, bottom, 0, columns.start);
  paint(rows.start, bottom, columns.start + columns.length, columns.total);
}

/// For an input whose last axis starts with this many points.
void infer_inverse(ShapeContext& op, std::string_view input, int64_t points) {
  const Shape& shape = op.input(input).shape;
  const Shape& transform = op.input("transform").shape;
  REQUIRE_TRUE(!shape.empty() && shape.back() >= 2 * points,
               "{} must have {} or more numbers in their last dimension, got shape {}", input,
               2 * points, shape);
  REQUIRE_TRUE(transform == Shape{kTransformSize}, "transform must have the shape [{}], got {}",
               kTransformSize, transform);
  op.set_output("result", DType::float32, shape);
}

void run_inverse(OpContext& op, std::string_view input, int64_t points) {
  const Tensor& result = op.output("result");
  helpers::convert(op.launch(), op.input(input), result);
  const int64_t rows = result.size() / result.dim(-1);
  const Tensor xy =
      result.reshape({rows, result.dim(-1)}).slice(1, 0, 2 * points).reshape({rows, points, 2});
  const auto pair = [&](int64_t first) { return op.input("transform").slice(0, first, 2); };
  call("subtract", {xy, pair(2)}, {}, op.launch(), {xy});
  call("divide", {xy, pair(0)}, {}, op.launch(), {xy});
  call("relu", {xy}, {}, op.launch(), {xy});
  call("minimum", {xy, pair(4)}, {}, op.launch(), {xy});
}

void declare_inverse(OpBuilder& types, std::string_view input) {
  types.helper(helpers::convert)
      .composed_of({"subtract", "divide", "relu", "minimum"})
      .allow(input, kNumbers)
      .allow("transform", {DType::float32})
      .allow("result", {DType::float32});
}

}  // namespace

DECLARE_OP(letterbox)
    .family("image")
    .doc(
        "Resizes a photo to fit a model's input without distorting it, and fills the margins.\n\n"
        "The defaults are those of YOLO models. The photo's sides are rounded to the nearest, and "
        "an odd pixel of margin goes to the bottom or the right. unletterbox_boxes and "
        "unletterbox_points take the model's coordinates back to the photo.")
    .input("image", kImageDoc)
    .required_attr<IntList>("size", "The result's height and width; with stride, their limits.")
    .attr("fill", FloatList{114}, "The margins' value, or one for each channel.")
    .attr("method", ResampleMethod::linear, "The filter, as in resample.")
    .attr("like", ImageLibrary::opencv, "The library to match, as in resample.")
    .attr("centered", true, "False puts the photo at the top left.")
    .attr("stride", 0,
          "If not 0, the margins only bring each side to the next multiple of it, which size must "
          "be too.")
    .attr("enlarge", true, "Whether a photo that is smaller than size grows.")
    .attr("keep_aspect", true, "False stretches the photo to size.")
    .attribute_input("size")
    .output("result", "The rank and dtype of image.")
    .output("transform",
            "[6]: the scales along x and y, the left and top margins, and the photo's width and "
            "height.")
    .helper(helpers::premultiply_alpha);

DECLARE_TYPES(letterbox) {
  uses_resampling(types)
      .allow("image", kNumbersAndBool)
      .same("result", "image")
      .allow("transform", {DType::float32});
}

DECLARE_SHAPE_FN(letterbox) {
  const TensorSpec& image = op.input("image");
  const IntList& size = op.attr<IntList>("size");
  const int64_t stride = op.attr<int64_t>("stride");
  Shape shape = resized_shape(image, size);
  require_preset(op);
  fill_color(op, image.dtype, batch_shape(image)[3]);
  REQUIRE_TRUE(stride >= 0, "stride must not be negative, got {}", stride);
  REQUIRE_TRUE(stride == 0 || (size[0] % stride == 0 && size[1] % stride == 0),
               "size must be a multiple of the stride {}, got {} by {}", stride, size[0], size[1]);
  const auto placements = placements_of(op);
  for (const int side : {0, 1}) shape[height_axis(image) + side] = placements[side].total;
  op.set_output("result", image.dtype, shape);
  op.set_output("transform", DType::float32, {kTransformSize});
}

OP_IMPL(letterbox) {
  const Tensor& image = op.input("image");
  const Tensor& result = op.output("result");
  const int y = height_axis(image.spec());
  const auto placements = placements_of(op);
  const auto [rows, columns] = placements;
  if (result.size() > 0) {
    const Tensor canvas = as_batch(op.launch(), result);
    fill_margins(op.launch(), canvas, placements, fill_color(op, image.dtype(), canvas.dim(3)));
    resample_like(
        op, result.slice(y, rows.start, rows.length).slice(y + 1, columns.start, columns.length));
  }
  const auto height = static_cast<float>(image.dim(y));
  const auto width = static_cast<float>(image.dim(y + 1));
  const Tensor transform = Tensor::of<float>({columns.length / width, rows.length / height,
                                              static_cast<float>(columns.start),
                                              static_cast<float>(rows.start), width, height});
  op.output("transform").copy_from(transform, op.launch());
}

DECLARE_OP(unletterbox_boxes)
    .family("image")
    .doc("Takes boxes from a letterboxed picture back to the photo, and clips them to it.")
    .input("boxes",
           "[..., 4 or more]: left, top, right and bottom in pixels. Further columns, such as a "
           "score and a class, are copied.")
    .input("transform", kTransformDoc)
    .output("result", "The shape of boxes.");

DECLARE_TYPES(unletterbox_boxes) {
  declare_inverse(types, "boxes");
}

DECLARE_SHAPE_FN(unletterbox_boxes) {
  infer_inverse(op, "boxes", 2);
}

OP_IMPL(unletterbox_boxes) {
  run_inverse(op, "boxes", 2);
}

DECLARE_OP(unletterbox_points)
    .family("image")
    .doc("Takes points from a letterboxed picture back to the photo, and clips them to it.")
    .input(
        "points",
        "[..., 2 or more]: x and y in pixels. Further columns, such as a confidence, are copied.")
    .input("transform", kTransformDoc)
    .output("result", "The shape of points.");

DECLARE_TYPES(unletterbox_points) {
  declare_inverse(types, "points");
}

DECLARE_SHAPE_FN(unletterbox_points) {
  infer_inverse(op, "points", 1);
}

OP_IMPL(unletterbox_points) {
  run_inverse(op, "points", 1);
}

}  // namespace ndops
