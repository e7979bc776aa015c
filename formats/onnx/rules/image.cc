// Resizing, sampling, boxes and picture files.

#include "formats/onnx/window_attributes.h"

namespace ndops::onnx {
namespace {

/// Whether an input is there and not known to be empty, which is how old exporters leave one out.
bool is_given(const Node& node, Value value) {
  return value.defined() && (node.known_rank(value) != 1 || node.known_size(value, 0) != 0);
}

/// Adds `resize`. Constant sizes and scales become attributes, for only the axes that change, so
/// that the rewrites see which those are.
void add_resize(Node& node, Value x, Value sizes, Value scales, Value roi, const IntList& axes,
                Attributes attributes, bool axes_are_independent = true) {
  sizes = is_given(node, sizes) ? sizes : Value();
  scales = is_given(node, scales) ? scales : Value();
  const bool by_size = sizes.defined();
  const Tensor known =
      by_size != scales.defined() && axes_are_independent
          ? node.graph().evaluate(node.cast(by_size ? sizes : scales, DType::float64))
          : Tensor();
  if (!known.defined() || known.rank() != 1 ||
      known.size() != (axes.empty() ? node.known_rank(x).value_or(-1) : std::ssize(axes))) {
    attributes.push_back({"axes", axes});
    return node.set_output(node.op("resize", {x, sizes, scales, roi}, attributes));
  }

  const FloatList numbers = known.to_vector<double>();
  const IntList whole = by_size ? node.required_integers(sizes, "sizes") : IntList();
  IntList changed;
  IntList new_sizes;
  FloatList factors;
  for (int64_t k = 0; k < known.size(); ++k) {
    const int64_t axis = axes.empty() ? k : axes[k];
    if (by_size ? node.known_size(x, axis) == whole[k] : numbers[k] == 1) continue;
    changed.push_back(axis);
    by_size ? new_sizes.push_back(whole[k]) : factors.push_back(numbers[k]);
  }
  if (changed.empty()) return node.set_output(x);
  attributes.push_back({"axes", changed});
  attributes.push_back(by_size ? Attribute{"sizes", new_sizes} : Attribute{"scales", factors});
  node.set_output(node.op("resize", {x}, attributes));
}

/// Upsample, and Resize before opset 11.
void upsample(Node& node) {
  const std::string method = node.choice_attr(
      "mode", "nearest", {{"nearest", "nearest"}, {"linear", "linear"}, {"bilinear", "linear"}});
  const Value scales =
      node.has_attr("height_scale")
          ? node.constant(Tensor::of<double>(
                {1, 1, node.float_attr("height_scale"), node.float_attr("width_scale")}))
          : node.input_or_attr(1, "scales");
  add_resize(node, node.input(0), {}, scales, {}, {},
             {{"method", method}, {"transform", "asymmetric"}, {"nearest_mode", "by_scale"}});
}

/// Opset 19 says that the length which a scale asks for may be fractional. ONNX 1.21 then aligns
/// the corners of that length, and ONNX Runtime and later versions those of the result.
Value with_whole_lengths(const Node& node, Value x, Value scales, const IntList& axes) {
  Value sizes = node.op("shape_of", {x});
  if (!axes.empty()) sizes = node.op("gather", {sizes, node.integers(axes)});
  const Value lengths = node.op("multiply", {sizes, scales});
  const Value check =
      node.op("assert_true", {node.op("equal", {lengths, node.op("floor", {lengths})})},
              {{"message",
                "align_corners with scales that give a fractional length is not supported, as "
                "versions of ONNX disagree on it; give sizes instead"}});
  return node.op("after", {x, check});
}

void resize(Node& node) {
  if (node.opset() < 11) return upsample(node);
  const std::string transform = node.choice_attr("coordinate_transformation_mode", "half_pixel",
                                                 {{"half_pixel", "half_pixel"},
                                                  {"half_pixel_symmetric", "half_pixel_symmetric"},
                                                  {"pytorch_half_pixel", "pytorch_half_pixel"},
                                                  {"tf_half_pixel_for_nn", "tf_half_pixel_for_nn"},
                                                  {"align_corners", "align_corners"},
                                                  {"asymmetric", "asymmetric"},
                                                  {"tf_crop_and_resize", "tf_crop_and_resize"}});
  const std::string policy = node.choice_attr(
      "keep_aspect_ratio_policy", "stretch",
      {{"stretch", "stretch"}, {"not_larger", "not_larger"}, {"not_smaller", "not_smaller"}});
  const Attributes attributes{
      {"method",
       node.choice_attr("mode", "nearest",
                        {{"nearest", "nearest"}, {"linear", "linear"}, {"cubic", "cubic"}})},
      {"transform", transform},
      {"nearest_mode", node.choice_attr("nearest_mode", "round_prefer_floor",
                                        {{"round_prefer_floor", "round_prefer_floor"},
                                         {"round_prefer_ceil", "round_prefer_ceil"},
                                         {"floor", "floor"},
                                         {"ceil", "ceil"}})},
      {"cubic_coefficient", node.float_attr("cubic_coeff_a", -0.75)},
      {"exclude_outside", node.bool_attr("exclude_outside", false)},
      {"antialias", node.bool_attr("antialias", false)},
      {"extrapolation_value", node.float_attr("extrapolation_value", 0)},
      {"aspect_policy", policy}};
  const bool crops = transform == "tf_crop_and_resize" && node.has_input(1);
  const IntList axes = node.ints_attr("axes", {});
  Value x = node.input(0);
  if (transform == "align_corners" && node.opset() >= 19 &&
      !is_given(node, node.optional_input(3))) {
    x = with_whole_lengths(node, x, node.input(2), axes);
  }
  add_resize(node, x, node.optional_input(3), node.optional_input(2),
             crops ? node.cast(node.input(1), DType::float64) : Value(), axes, attributes,
             !crops && policy == "stretch");
}

void grid_sample(Node& node) {
  const std::string method = node.choice_attr("mode", "linear",
                                              {{"nearest", "nearest"},
                                               {"linear", "linear"},
                                               {"bilinear", "linear"},
                                               {"cubic", "cubic"},
                                               {"bicubic", "cubic"}});
  const std::string padding =
      node.choice_attr("padding_mode", "zeros",
                       {{"zeros", "zeros"}, {"border", "border"}, {"reflection", "reflection"}});
  node.set_output(node.op("grid_sample", {node.input(0), node.input(1)},
                          {{"method", method},
                           {"padding", padding},
                           {"align_corners", node.bool_attr("align_corners", false)}}));
}

void affine_grid(Node& node) {
  node.set_output(node.op("affine_grid", {node.input(0), node.input(1)},
                          {{"align_corners", node.bool_attr("align_corners", false)}}));
}

void roi_align(Node& node) {
  const std::string aligned = node.choice_attr(
      "coordinate_transformation_mode", node.opset() >= 16 ? "half_pixel" : "output_half_pixel",
      {{"half_pixel", "true"}, {"output_half_pixel", "false"}});
  node.set_output(node.op(
      "roi_align", {node.input(0), node.input(1), node.input(2)},
      {{"size", IntList{node.int_attr("output_height", 1), node.int_attr("output_width", 1)}},
       {"spatial_scale", node.float_attr("spatial_scale", 1)},
       {"sampling_ratio", std::max<int64_t>(node.int_attr("sampling_ratio", 0), 0)},
       {"aligned", aligned == "true"},
       {"pooling", node.choice_attr("mode", "avg", {{"avg", "average"}, {"max", "max"}})}}));
}

void non_max_suppression(Node& node) {
  const auto scalar = [&](int index, Value fallback) {
    const Value given = node.optional_input(index);
    return is_given(node, given) ? node.op("reshape", {given}, {{"shape", IntList{}}}) : fallback;
  };
  const Value most = node.op("maximum", {scalar(2, node.integer(0)), node.integer(0)});
  node.set_output(node.op("non_max_suppression_by_class",
                          {node.input(0), node.input(1), most,
                           scalar(3, node.scalar(0, DType::float32)), scalar(4, {})},
                          {{"centered", node.bool_attr("center_point_box", false)}}));
}

void deform_conv(Node& node) {
  const WindowAttributes window(node, node.input(0), node.input(1));
  if (window.rank != 2) unsupported("only 2 spatial axes are supported, got {}", window.rank);
  node.set_output(node.op("deformable_conv2d", node.inputs(),
                          {{"strides", window.strides},
                           {"dilations", window.dilations},
                           {"padding", window.pads},
                           {"padding_mode", window.padding_mode},
                           {"groups", node.int_attr("group", 1)},
                           {"offset_groups", node.int_attr("offset_group", 1)}}));
}

void image_decoder(Node& node) {
  const std::string format = node.choice_attr(
      "pixel_format", "RGB", {{"RGB", "RGB"}, {"BGR", "BGR"}, {"Grayscale", "Grayscale"}});
  const Value image =
      node.op("decode_image", {node.input(0)}, {{"channels", format == "Grayscale" ? 1 : 3}});
  node.set_output(format == "BGR" ? node.op("reverse", {image}, {{"axes", 2}}) : image);
}

const Rules::Registration kImageRules{
    {"AffineGrid", affine_grid},
    {"DeformConv", deform_conv},
    {"GridSample", grid_sample},
    {"ImageDecoder", image_decoder},
    {"NonMaxSuppression", non_max_suppression},
    {"Resize", resize},
    {"RoiAlign", roi_align},
    {"Upsample", upsample},
};

}  // namespace
}  // namespace ndops::onnx
