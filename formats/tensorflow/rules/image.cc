// Resizing, crops, boxes and colours.

#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

Rules::Rule resize(std::string_view op) {
  return [=](Node& node) {
    node.emit(op, node.inputs(0, 2),
              {{"align_corners", node.attr<bool>("align_corners", false)},
               {"half_pixel_centers", node.attr<bool>("half_pixel_centers", false)}});
  };
}

void resize_area(Node& node) {
  node.emit("resize_area", node.inputs(0, 2),
            {{"align_corners", node.attr<bool>("align_corners", false)}});
}

void crop_and_resize(Node& node) {
  const auto method = node.attr<std::string>("method", "bilinear");
  node.emit("crop_and_resize", node.inputs(0, 4),
            {{"method", method == "bilinear" ? "linear" : method},
             {"extrapolation_value", node.attr<double>("extrapolation_value", 0)}});
}

void extract_image_patches(Node& node) {
  const auto spatial = [&](std::string_view name) {
    const auto all = node.attr<IntList>(name);
    REQUIRE_TRUE(all.size() == 4 && all[0] == 1 && all[3] == 1,
                 "{} must be [1, rows, columns, 1], got {}", name, Shape(all));
    return IntList{all[1], all[2]};
  };
  const auto padding = node.attr<std::string>("padding");
  REQUIRE_TRUE(padding == "SAME" || padding == "VALID", "the padding '{}' is unknown", padding);
  node.emit("extract_image_patches", {node.input(0)},
            {{"kernel", spatial("ksizes")},
             {"strides", spatial("strides")},
             {"dilations", spatial("rates")},
             {"padding_mode", padding == "SAME" ? "same" : "valid"}});
}

/// The inputs of every version: boxes, scores, the limit, and then what thresholds it has.
Values suppression_inputs(const Node& node) {
  Values inputs = node.inputs(0, 3);
  for (int k = 3; k < node.input_count(); ++k) {
    inputs.push_back(node.cast(node.input(k), DType::float32));
  }
  if (inputs.size() == 3) {
    inputs.push_back(node.scalar(node.attr<double>("iou_threshold", 0.5), DType::float32));
  }
  return inputs;
}

Rules::Rule suppression(std::string_view op) {
  return [=](Node& node) { node.emit(op, suppression_inputs(node)); };
}

void suppression_v5(Node& node) {
  node.emit("non_max_suppression_with_scores", suppression_inputs(node),
            {{"pad", node.attr<bool>("pad_to_max_output_size", false)}});
}

void suppression_v4(Node& node) {
  suppression_v5(node);
  const Values outputs = node.result().outputs;
  node.set_outputs({outputs[0], outputs[2]});
}

/// The first version, which also clips to a range and gives float32.
void adjust_contrast(Node& node) {
  const Value adjusted =
      node.op("adjust_contrast_v2", {node.cast(node.input(0), DType::float32), node.input(1)});
  node.emit("maximum", {node.op("minimum", {adjusted, node.input(3)}), node.input(2)});
}

/// The kernel's ids are arbitrary, and the Python code round it renumbers them from 1 in raster
/// order. Ours are numbered so already.
void connected_components(Node& node) {
  node.emit("connected_components", {node.input(0)}, {{"dtype", DType::int64}});
}

const Rules::Registration kImageRules{
    {"Addons>ImageConnectedComponents", connected_components},
    {"AdjustContrast", adjust_contrast},
    {"AdjustContrastv2", direct("adjust_contrast_v2")},
    {"AdjustHue", direct("adjust_hue")},
    {"AdjustSaturation", direct("adjust_saturation")},
    {"CropAndResize", crop_and_resize},
    {"DrawBoundingBoxes", direct("draw_bounding_boxes")},
    {"DrawBoundingBoxesV2", direct("draw_bounding_boxes")},
    {"ExtractImagePatches", extract_image_patches},
    {"HSVToRGB", direct("hsv_to_rgb")},
    {"ImageConnectedComponents", connected_components},
    {"NonMaxSuppression", suppression("non_max_suppression")},
    {"NonMaxSuppressionV2", suppression("non_max_suppression")},
    {"NonMaxSuppressionV3", suppression("non_max_suppression")},
    {"NonMaxSuppressionV4", suppression_v4},
    {"NonMaxSuppressionV5", suppression_v5},
    {"NonMaxSuppressionWithOverlaps", suppression("non_max_suppression_overlaps")},
    {"RGBToHSV", direct("rgb_to_hsv")},
    {"ResizeArea", resize_area},
    {"ResizeBicubic", resize("resize_bicubic")},
    {"ResizeBilinear", resize("resize_bilinear")},
    {"ResizeNearestNeighbor", resize("resize_nearest_neighbor")},
};

}  // namespace
}  // namespace ndops::tensorflow
