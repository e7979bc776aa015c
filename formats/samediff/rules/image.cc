// Resizing, colours and boxes.

#include <array>

#include "formats/samediff/node.h"

namespace ndops::samediff {
namespace {

Attribute method(int64_t number) {
  constexpr std::array kMethods{"bilinear", "nearest",  "bicubic",  "area",
                                "gaussian", "lanczos3", "lanczos5", "mitchellcubic"};
  if (number < 0 || number >= std::ssize(kMethods)) unsupported("the method {} is unknown", number);
  return {"method", kMethods[number]};
}

void image_resize(Node& node) {
  node.emit("image_resize", {node.input(0), node.input(1)},
            {method(node.int_arg(0, 0)),
             {"preserve_aspect_ratio", node.bool_arg(0)},
             {"antialias", node.bool_arg(1)}});
}

void resize_images(Node& node) {
  const bool has_size = node.input_count() > 1;
  node.emit("resize_images",
            {node.input(0), has_size ? node.input(1) : node.integers(node.int_args(0, 2))},
            {method(node.int_arg(has_size ? 0 : 2, 0)),
             {"align_corners", node.bool_arg(0)},
             {"preserve_aspect_ratio", node.bool_arg(1)}});
}

Rules::Rule resize(std::string_view op) {
  return direct(op, {.integers = "size...", .bools = "align_corners half_pixel_centers"});
}

void crop_and_resize(Node& node) {
  node.emit("crop_and_resize", node.inputs(),
            {{"method", node.int_arg(0, 0) == 0 ? "linear" : "nearest"},
             {"extrapolation_value", node.float_arg(0, 0)}});
}

/// One weighted sum along the channels, which stay as an axis.
void rgb_to_gray(Node& node) {
  const int64_t axis = node.int_arg(0, -1);
  const Values planes = node.ops("split", {node.float_input(0)}, {{"axis", axis}, {"count", 3}}, 3);
  constexpr std::array kWeights{0.2989, 0.5870, 0.1140};
  Values terms;
  for (size_t k = 0; k < kWeights.size(); ++k) {
    terms.push_back(node.op("multiply", {planes[k], node.scalar_like(kWeights[k], planes[k])}));
  }
  node.emit("add_n", terms);
}

const Positions kSuppression{"max_output_size", "iou_threshold score_threshold"};

const Rules::Registration kImageRules{
    {"adjust_contrast", direct("adjust_contrast", {.floats = "factor"})},
    {"adjust_contrast_v2", direct("adjust_contrast_v2", {.floats = "factor"})},
    {"adjust_hue", direct("adjust_hue", {"axis", "delta"})},
    {"adjust_saturation", direct("adjust_saturation", {"axis", "factor"})},
    {"crop_and_resize", crop_and_resize},
    {"draw_bounding_boxes", direct("draw_bounding_boxes")},
    {"hsv_to_rgb", direct("hsv_to_rgb", {"axis"})},
    {"image_resize", image_resize},
    {"non_max_suppression", direct("non_max_suppression", kSuppression)},
    {"non_max_suppression_overlaps",
     direct("non_max_suppression_overlaps",
            {"max_output_size", "overlap_threshold score_threshold"})},
    {"non_max_suppression_v3", direct("non_max_suppression", kSuppression)},
    {"resize_area", direct("resize_area", {.integers = "size...", .bools = "align_corners"})},
    {"resize_bicubic", resize("resize_bicubic")},
    {"resize_bilinear", resize("resize_bilinear")},
    {"resize_images", resize_images},
    {"resize_nearest_neighbor", resize("resize_nearest_neighbor")},
    {"rgb_to_grs", rgb_to_gray},
    {"rgb_to_hsv", direct("rgb_to_hsv", {"axis"})},
    {"rgb_to_yiq", direct("rgb_to_yiq", {"axis"})},
    {"rgb_to_yuv", direct("rgb_to_yuv", {"axis"})},
    {"yiq_to_rgb", direct("yiq_to_rgb", {"axis"})},
    {"yuv_to_rgb", direct("yuv_to_rgb", {"axis"})},
};

}  // namespace
}  // namespace ndops::samediff
