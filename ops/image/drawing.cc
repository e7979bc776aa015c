// Drawing in pixel coordinates.

#include <algorithm>

#include "core/box_format.h"
#include "core/slots/components.h"
#include "ops/image/canvas.h"
#include "ops/image/region_operands.h"
#include "ops/staging.h"

namespace ndops {
namespace {

constexpr int64_t kPixelsPerLineWidth = 300;
constexpr int64_t kPixelsPerDot = 350;

constexpr std::string_view kScaleDoc =
    "The side in pixels of a dot of the font, whose letters take 6 by 10. 0 suits the image's "
    "size.";
constexpr std::string_view kOpacityDoc = "The colour's share of a pixel, from 0 to 1.";

/// A line each, or if there is only one line, parted by commas.
std::vector<std::string_view> split_names(std::string_view text) {
  const auto trimmed = [](std::string_view part) {
    part.remove_prefix(std::min(part.find_first_not_of(' '), part.size()));
    return part.substr(0, part.find_last_not_of(" \r\n") + 1);
  };
  const char separator = text.find('\n') != std::string_view::npos ? '\n' : ',';
  std::vector<std::string_view> names;
  for (size_t first = 0; first < text.size();) {
    const size_t end = std::min(text.find(separator, first), text.size());
    names.push_back(trimmed(text.substr(first, end - first)));
    first = end + 1;
  }
  return names;
}

/// Empty if it has a NaN.
PixelBox pixel_box(const std::array<float, 4>& corners, const Canvas& canvas) {
  if (std::ranges::any_of(corners, [](float side) { return std::isnan(side); }))
    return {0, 0, -1, -1};
  // A box that was clipped to the image keeps its far sides.
  const auto far = [](double side, int64_t size) {
    return side == static_cast<double>(size) ? size - 1 : pixel_at(side);
  };
  return {pixel_at(corners[1]), pixel_at(corners[0]), far(corners[3], canvas.height()),
          far(corners[2], canvas.width())};
}

/// Above the box if there is room and else inside it, and within the image if that is wide enough.
void label_box(Canvas& canvas, int64_t item, const PixelBox& box, std::string_view text,
               int64_t scale) {
  if (box.is_empty() || box.bottom < 0 || box.right < 0 || box.top >= canvas.height() ||
      box.left >= canvas.width()) {
    return;
  }
  const PixelBox size = Sketch::text_box(text, {1, 1}, scale);
  const int64_t top = box.top >= size.bottom ? box.top - size.bottom : box.top;
  const int64_t left = std::min(box.left, canvas.width() - size.right);
  canvas.write_on_plate(item, text, {std::max<int64_t>(left, 0), std::max<int64_t>(top, 0)}, scale);
}

std::vector<std::string> texts_of(const OpContext& op) {
  const Tensor& given = op.input("texts");
  if (given.dtype() == DType::string) return given.to_vector<std::string>();
  const std::vector<uint8_t> bytes = host_values<uint8_t>(op, "texts");
  std::vector<std::string> texts;
  for (int64_t row = 0; row < given.dim(0); ++row) {
    const auto first = bytes.begin() + row * given.dim(1);
    texts.emplace_back(first, std::find(first, first + given.dim(1), 0));
  }
  return texts;
}

void check_opacity(const OpArguments& op) {
  const auto opacity = op.attr<double>("opacity");
  REQUIRE_TRUE(opacity >= 0 && opacity <= 1, "opacity must be from 0 to 1, got {}", opacity);
}

void tint(const OpContext& op, const Tensor& labels, const std::vector<Ink>& colors,
          const Tensor& canvas) {
  const Tensor table = Tensor::empty(DType::float32, {std::ssize(colors), 4});
  std::ranges::copy(colors, reinterpret_cast<Ink*>(table.mutable_bytes()));
  helpers::tint_labels(op.launch(), labels, table.to(canvas.device(), op.launch()),
                       static_cast<float>(op.attr<double>("opacity")), canvas);
}

}  // namespace

DECLARE_OP(draw_detections)
    .doc(
        "Outlines boxes in the colour of their class, and labels them with its name and the "
        "score.\n\n"
        "It takes what select_detections gives. A corner is drawn on the pixel that holds it. "
        "Inverted boxes and those with a NaN are left out. Earlier boxes cover later ones, and "
        "labels cover all outlines.")
    .input("images", kCanvasDoc, Layout::nhwc)
    .input("boxes", "[box, 4], in pixels.")
    .optional_input("scores", "[box]: shown with two decimals.")
    .attr("class_names", "",
          "A name for each class: a line each, or on one line with commas between. A class without "
          "one is shown as its number.")
    .attr("format", BoxFormat::xyxy, "What a box's four numbers are.")
    .attr("thickness", 0, "The line width in pixels, which grows inward. 0 suits the image's size.")
    .attr("text_scale", 0, kScaleDoc)
    .attr("show_labels", true, "Whether classes and scores are written.");

DECLARE_TYPES(draw_detections) {
  declare_items(types, "box");
  types.allow("boxes", kNumbers).allow("scores", kFloats);
}

DECLARE_SHAPE_FN(draw_detections) {
  shape_canvas(op);
  const TensorSpec& boxes = op.input("boxes");
  REQUIRE_TRUE(boxes.rank() == 2 && boxes.dim(1) == 4, "boxes must be [box, 4], got shape {}",
               boxes.shape);
  check_columns(op, {"scores"}, boxes.dim(0));
  check_items(op, boxes.dim(0));
  check_pen_size(op, "thickness");
  check_pen_size(op, "text_scale");
}

OP_IMPL(draw_detections) {
  const int64_t count = op.input("boxes").dim(0);
  Canvas canvas(op, count);
  const std::vector<float> numbers = host_values<float>(op, "boxes");
  const std::vector<float> scores = host_values<float>(op, "scores");
  const BoxReader boxes{numbers.data(), op.attr<BoxFormat>("format")};
  const int64_t thickness = canvas.pen_size("thickness", kPixelsPerLineWidth);
  for (int64_t i = count - 1; i >= 0; --i) {
    canvas.take_pen(i);
    canvas.sketch().outline(pixel_box(boxes.corners(i), canvas), thickness);
  }
  const std::vector<std::string_view> names = split_names(op.attr<std::string>("class_names"));
  const int64_t scale = canvas.pen_size("text_scale", kPixelsPerDot);
  for (int64_t i = op.attr<bool>("show_labels") ? count - 1 : -1; i >= 0; --i) {
    std::string text;
    if (op.has_input("classes")) {
      const int64_t label = canvas.class_of(i);
      text = label < std::ssize(names) ? std::string(names[label]) : std::to_string(label);
    }
    if (!scores.empty()) text += fmt::format("{}{:.2f}", text.empty() ? "" : " ", scores[i]);
    label_box(canvas, i, pixel_box(boxes.corners(i), canvas), text, scale);
  }
  canvas.paint();
}

DECLARE_OP(draw_text)
    .doc(
        "Writes texts in a built-in bitmap font.\n\n"
        "The font has printable ASCII, and any other character is drawn as a box. A line feed "
        "starts a new line. A text at a NaN position is left out, and earlier texts cover later "
        "ones.")
    .input("images", kCanvasDoc, Layout::nhwc)
    .input("texts",
           "[text] of strings, or uint8 [text, length] of UTF-8 that zeros fill up, which a card "
           "can hold too.")
    .input("positions", "[text, 2]: x and y of the top left corner, in pixels.")
    .attr("text_scale", 0, kScaleDoc)
    .attr("background", false,
          "Whether the colour fills a plate behind the text, which is then black or white.");

DECLARE_TYPES(draw_text) {
  declare_items(types, "text");
  types.allow("texts", {DType::string, DType::uint8}).allow("positions", kNumbers);
}

DECLARE_SHAPE_FN(draw_text) {
  shape_canvas(op);
  const TensorSpec& texts = op.input("texts");
  REQUIRE_TRUE(texts.rank() == (texts.dtype == DType::string ? 1 : 2),
               "texts must be string[text] or uint8[text, length], got {}", texts);
  REQUIRE_TRUE(op.input("positions").shape == Shape({texts.dim(0), 2}),
               "positions must be [{}, 2], got shape {}", texts.dim(0),
               op.input("positions").shape);
  check_items(op, texts.dim(0));
  check_pen_size(op, "text_scale");
}

OP_IMPL(draw_text) {
  const std::vector<std::string> texts = texts_of(op);
  const std::vector<double> positions = host_values<double>(op, "positions");
  Canvas canvas(op, std::ssize(texts));
  const int64_t scale = canvas.pen_size("text_scale", kPixelsPerDot);
  for (int64_t i = std::ssize(texts) - 1; i >= 0; --i) {
    if (std::isunordered(positions[2 * i], positions[2 * i + 1])) continue;
    const Pixel corner{pixel_at(positions[2 * i]), pixel_at(positions[2 * i + 1])};
    if (op.attr<bool>("background")) {
      canvas.write_on_plate(i, texts[i], corner, scale);
    } else {
      canvas.take_pen(i);
      canvas.sketch().write(texts[i], corner, scale);
    }
  }
  canvas.paint();
}

DECLARE_OP(draw_polygons)
    .doc(
        "Outlines or fills polygons, such as the corners of min_area_rects or contours.\n\n"
        "Each point is rounded to the nearest pixel. A polygon with a NaN is left out, and earlier "
        "polygons cover later ones.")
    .input("images", kCanvasDoc, Layout::nhwc)
    .input("points", kPointsDoc)
    .optional_input("offsets", kOffsetsDoc)
    .attr("thickness", 0,
          "The side in pixels of the square brush. 0 suits the image's size, or is 1 if filled.")
    .attr("closed", true,
          "Whether the last point is joined to the first. Filled polygons always are.")
    .attr("filled", false, "Whether the inside is painted too, by the even-odd rule.");

DECLARE_TYPES(draw_polygons) {
  declare_items(types, "set");
  types.allow("points", kNumbers).allow("offsets", kIndices);
}

DECLARE_SHAPE_FN(draw_polygons) {
  shape_canvas(op);
  check_items(op, point_set_count(op));
  check_pen_size(op, "thickness");
}

OP_IMPL(draw_polygons) {
  const std::vector<int64_t> offsets = point_set_offsets(op).to_vector<int64_t>();
  const std::vector<double> points = host_values<double>(op, "points");
  Canvas canvas(op, std::ssize(offsets) - 1);
  const bool filled = op.attr<bool>("filled");
  const bool closed = filled || op.attr<bool>("closed");
  const int64_t thickness =
      canvas.pen_size("thickness", filled ? kFarthestPixel : kPixelsPerLineWidth);
  std::vector<Pixel> corners;
  for (int64_t set = std::ssize(offsets) - 2; set >= 0; --set) {
    const std::span own(points.data() + 2 * offsets[set], points.data() + 2 * offsets[set + 1]);
    if (own.empty() || std::ranges::any_of(own, [](double x) { return std::isnan(x); })) continue;
    corners.clear();
    for (size_t i = 0; i < own.size(); i += 2) {
      corners.push_back({pixel_at(own[i] + 0.5), pixel_at(own[i + 1] + 0.5)});
    }
    canvas.take_pen(set);
    if (filled) canvas.sketch().fill_polygon(corners);
    Pixel last = closed ? corners.back() : corners.front();
    for (const Pixel& next : corners)
      canvas.sketch().line(std::exchange(last, next), next, thickness);
  }
  canvas.paint();
}

DECLARE_OP(overlay_masks)
    .doc(
        "Tints the pixels of each mask in the colour of its class.\n\n"
        "Where masks overlap, only the first shows.")
    .input("images", kCanvasDoc, Layout::nhwc)
    .input("masks", "[mask, height, width], or [height, width] for one. All but 0 is inside.",
           Layout::nhw)
    .attr("opacity", 0.5, kOpacityDoc)
    .helper(helpers::number_masks)
    .helper(helpers::tint_labels);

DECLARE_TYPES(overlay_masks) {
  declare_items(types, "mask");
  types.allow("masks", kIntegers | DTypeSet{DType::boolean});
}

DECLARE_SHAPE_FN(overlay_masks) {
  const Shape canvas = shape_canvas(op);
  const Shape masks = mask_batch_shape(op, "masks");
  REQUIRE_TRUE(masks[1] == canvas[1] && masks[2] == canvas[2],
               "masks must have the height and width of images, got shapes {} and {}",
               op.input("masks").shape, op.input("images").shape);
  check_items(op, masks[0]);
  check_opacity(op);
}

OP_IMPL(overlay_masks) {
  const Shape shape = mask_batch_shape(op, "masks");
  const Tensor masks = dense_input_as(op, "masks", DType::boolean).reshape(shape);
  const Canvas canvas(op, shape[0]);
  const Tensor batch = canvas.paint();
  if (shape[0] == 0) return;
  const Tensor labels =
      Tensor::empty(DType::int32, {batch.dim(0), shape[1], shape[2]}, batch.device());
  helpers::number_masks(op.launch(), masks,
                        Tensor::of(canvas.images()).to(batch.device(), op.launch()), labels);
  std::vector<Ink> colors(shape[0]);
  for (int64_t i = 0; i < shape[0]; ++i) colors[i] = canvas.color_of(i);
  tint(op, labels, colors, batch);
}

DECLARE_OP(overlay_labels)
    .doc(
        "Tints each pixel in the colour of its label, such as a component's or a class's.\n\n"
        "The label 1 gets the first colour. Pixels whose label is 0 or less stay as they are.")
    .input("images", kCanvasDoc, Layout::nhwc)
    .input("labels", "[height, width] or [batch, height, width], as the images are.", Layout::nhw)
    .attr("opacity", 0.5, kOpacityDoc)
    .helper(helpers::tint_labels);

DECLARE_TYPES(overlay_labels) {
  declare_canvas(types);
  types.allow("labels", kLabelTypes | DTypeSet{DType::boolean});
}

DECLARE_SHAPE_FN(overlay_labels) {
  const Shape canvas = shape_canvas(op);
  REQUIRE_TRUE(mask_batch_shape(op, "labels") == Shape({canvas[0], canvas[1], canvas[2]}),
               "labels must have one for each pixel of images, got shapes {} and {}",
               op.input("labels").shape, op.input("images").shape);
  check_opacity(op);
}

OP_IMPL(overlay_labels) {
  const bool is_wide = op.input("labels").dtype() == DType::int64;
  const Tensor labels = dense_input_as(op, "labels", is_wide ? DType::int64 : DType::int32);
  const Canvas canvas(op);
  tint(op, labels.reshape(mask_batch_shape(op, "labels")), canvas.palette(), canvas.paint());
}

}  // namespace ndops
