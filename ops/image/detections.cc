// From a detector's outputs to its detections.

#include "core/slots/detections.h"
#include "ops/staging.h"

#include <limits>

namespace ndops {
namespace {

constexpr std::string_view kFormatDoc =
    "What a box's four numbers are: two corners (xyxy, yxyx), the top left corner and the lengths "
    "(xywh), or the centre and the lengths (cxcywh).";

void check_thresholds(const OpArguments& op, std::string_view limit) {
  REQUIRE_TRUE(op.attr<int64_t>(limit) >= 0, "{} must not be negative, got {}", limit,
               op.attr<int64_t>(limit));
  const auto overlap = op.attr<double>("iou_threshold");
  REQUIRE_TRUE(overlap >= 0 && overlap <= 1, "iou_threshold must be from 0 to 1, got {}", overlap);
  REQUIRE_TRUE(!std::isnan(op.attr<double>("score_threshold")), "score_threshold must not be NaN");
}

Suppression suppression_of(const OpArguments& op, std::string_view limit, int64_t candidates) {
  return {.limit = std::min(op.attr<int64_t>(limit), candidates),
          .overlap_threshold = static_cast<float>(op.attr<double>("iou_threshold")),
          .score_threshold = static_cast<float>(op.attr<double>("score_threshold"))};
}

}  // namespace

DECLARE_OP(convert_boxes)
    .family("image")
    .doc("Changes the format of boxes. Their units stay, and nothing is clipped or put in order.")
    .input("boxes", "[..., 4].")
    .required_attr<BoxFormat>("from_format", kFormatDoc)
    .attr("to_format", BoxFormat::xyxy, "The same for the result.")
    .output("converted", "The shape of boxes.")
    .in_place("boxes")
    .helper(helpers::convert_boxes)
    .helper(helpers::convert);

DECLARE_TYPES(convert_boxes) {
  types.allow("boxes", kFloats).same("converted", "boxes");
}

DECLARE_SHAPE_FN(convert_boxes) {
  const TensorSpec& boxes = op.input("boxes");
  REQUIRE_TRUE(boxes.rank() >= 1 && boxes.dim(-1) == 4, "boxes must be [..., 4], got shape {}",
               boxes.shape);
  op.set_output("converted", boxes.dtype, boxes.shape);
}

OP_IMPL(convert_boxes) {
  const Tensor& converted = op.output("converted");
  const bool is_half = size_of(converted.dtype()) == 2;
  const Tensor boxes = dense_input_as(op, "boxes", is_half ? DType::float32 : converted.dtype());
  helpers::convert_boxes(op.launch(), boxes, op.attr<BoxFormat>("from_format"),
                         op.attr<BoxFormat>("to_format"), is_half ? boxes : converted);
  if (is_half) helpers::convert(op.launch(), boxes, converted);
}

DECLARE_OP(box_iou)
    .family("image")
    .doc(
        "Measures the intersection over union of each box of one list with each of another.\n\n"
        "Boxes are compared as float32, with their corners in either order. A box without area or "
        "with a NaN overlaps everything by 0.")
    .input("boxes", "[..., n, 4].")
    .input("others", "[..., m, 4], with the same leading axes.")
    .attr("format", BoxFormat::xyxy, kFormatDoc)
    .output("overlaps", "[..., n, m], from 0 to 1.")
    .helper(helpers::box_iou)
    .helper(helpers::convert);

DECLARE_TYPES(box_iou) {
  types.allow("boxes", kNumbers).allow("others", kNumbers).allow("overlaps", {DType::float32});
}

DECLARE_SHAPE_FN(box_iou) {
  Shape shape = op.input("boxes").shape;
  const Shape& others = op.input("others").shape;
  const int rank = shape.size();
  REQUIRE_TRUE(
      rank >= 2 && others.size() == rank && shape[rank - 1] == 4 && others[rank - 1] == 4 &&
          std::equal(shape.begin(), shape.end() - 2, others.begin()),
      "boxes must be [..., n, 4] and others [..., m, 4], got shapes {} and {}", shape, others);
  shape[rank - 1] = others[rank - 2];
  op.set_output("overlaps", DType::float32, shape);
}

OP_IMPL(box_iou) {
  const Tensor& overlaps = op.output("overlaps");
  const int64_t n = overlaps.dim(-2);
  const int64_t m = overlaps.dim(-1);
  const int64_t batch = overlaps.size() / (n * m);
  helpers::box_iou(op.launch(), dense_input_as(op, "boxes", DType::float32).reshape({batch, n, 4}),
                   dense_input_as(op, "others", DType::float32).reshape({batch, m, 4}),
                   op.attr<BoxFormat>("format"), overlaps.reshape({batch, n, m}));
}

DECLARE_OP(batched_nms)
    .family("image")
    .doc(
        "As non_max_suppression, but a box only suppresses others of its class and its image.\n\n"
        "Of equal scores the first wins, and a NaN score is never kept. Keeping none is a normal "
        "result. Boxes and scores are compared as float32.")
    .input("boxes", "[box, 4].")
    .input("scores", "[box].")
    .optional_input("classes", "[box]: any ids. If absent, all boxes are of one class.")
    .optional_input("image_indices", "[box]: any ids. If absent, all boxes are in one image.")
    .attr("iou_threshold", 0.5,
          "A box goes if it overlaps a better one that is kept by more than this.")
    .attr("score_threshold", double{std::numeric_limits<float>::lowest()},
          "Only boxes that score more are considered.")
    .attr("max_output_size", int64_t{INT32_MAX}, "The most boxes to keep in all.")
    .attr("format", BoxFormat::xyxy, kFormatDoc)
    .attribute_input("iou_threshold")
    .attribute_input("score_threshold")
    .output("indices", "[picked]: the boxes that are kept, the best first whatever their ids.")
    .helper(helpers::suppress_groups)
    .helper(helpers::convert);

DECLARE_TYPES(batched_nms) {
  types.allow("boxes", kFloats).allow("scores", kFloats);
  types.allow("classes", kIntegers).allow("image_indices", kIntegers);
  types.allow("indices", {DType::int32});
}

DECLARE_SHAPE_FN(batched_nms) {
  const Shape& boxes = op.input("boxes").shape;
  const Shape& scores = op.input("scores").shape;
  REQUIRE_TRUE(scores.size() == 1 && boxes == Shape({scores[0], 4}),
               "boxes must be [box, 4] and scores [box], got shapes {} and {}", boxes, scores);
  REQUIRE_TRUE(scores[0] < INT32_MAX, "there are too many boxes: {}", scores[0]);
  for (const char* ids : {"classes", "image_indices"}) {
    REQUIRE_TRUE(!op.has_input(ids) || op.input(ids).shape == scores,
                 "{} must have the shape of scores, {}, got {}", ids, scores, op.input(ids).shape);
  }
  check_thresholds(op, "max_output_size");
  op.set_output("indices", DType::int32, {kUnknownSize});
}

OP_IMPL(batched_nms) {
  const Tensor scores = dense_input_as(op, "scores", DType::float32);
  const Suppression rule = suppression_of(op, "max_output_size", scores.size());
  if (rule.limit == 0) {
    op.allocate_output("indices", {0});
    return;
  }
  const Tensor boxes = dense_input_as(op, "boxes", DType::float32);
  const Tensor classes = dense_input_as(op, "classes", DType::int64);
  const Tensor images = dense_input_as(op, "image_indices", DType::int64);
  const GroupedBoxes all{.boxes = {boxes.data<float>(), op.attr<BoxFormat>("format")},
                         .scores = scores.data<float>(),
                         .classes = classes.defined() ? classes.data<int64_t>() : nullptr,
                         .images = images.defined() ? images.data<int64_t>() : nullptr,
                         .count = scores.size()};
  op.set_output("indices", helpers::suppress_groups(op.launch(), all, rule));
}

DECLARE_OP(select_detections)
    .family("image")
    .doc(
        "Turns a detector's boxes and class scores into its final detections.\n\n"
        "Each box is a candidate with its best class. In each image, candidates that score above "
        "the threshold are taken from the best down, less those that overlap a better one of their "
        "class too much. Of equal scores the first wins, and a NaN score never counts. Finding "
        "nothing is a normal result. The results are in the order of the images, and then the best "
        "first. Slices and transposes of a model's output are read where they lie.")
    .input("boxes", "[image, box, 4].")
    .input("scores", "[image, box, class], after any sigmoid or softmax.")
    .attr("format", BoxFormat::xyxy, kFormatDoc)
    .attr("score_threshold", 0.25, "Only candidates that score more are considered.")
    .attr("iou_threshold", 0.45,
          "A candidate goes if it overlaps a better one that is kept by more than this. 1 keeps "
          "all, which suits DETR-style models.")
    .attr("max_detections", 300, "The most to keep in each image.")
    .attr("multi_label", false, "Whether a box is a candidate with every class, not just its best.")
    .attr("across_classes", false, "Whether candidates suppress those of other classes too.")
    .attribute_input("score_threshold")
    .attribute_input("iou_threshold")
    .output("kept_boxes", "[detection, 4]: always xyxy, in the units of boxes.")
    .output("kept_scores", "[detection].")
    .output("classes", "[detection].")
    .output("image_indices", "[detection]: the image's place in the batch.")
    .output("box_indices",
            "[detection]: the box's place in its image, by which to gather masks or key points.")
    .helper(helpers::select_detections)
    .helper(helpers::convert);

DECLARE_TYPES(select_detections) {
  types.allow("boxes", kFloats).allow("scores", kFloats);
  types.allow("kept_boxes", {DType::float32}).allow("kept_scores", {DType::float32});
  types.allow("classes", {DType::int32}).allow("image_indices", {DType::int32});
  types.allow("box_indices", {DType::int32});
}

DECLARE_SHAPE_FN(select_detections) {
  const Shape& boxes = op.input("boxes").shape;
  const Shape& scores = op.input("scores").shape;
  REQUIRE_TRUE(scores.size() == 3 && boxes == Shape({scores[0], scores[1], 4}),
               "boxes must be [image, box, 4] and scores [image, box, class], got shapes {} and {}",
               boxes, scores);
  REQUIRE_TRUE(scores[0] < INT32_MAX && checked_multiply(scores[1], scores[2]) < INT32_MAX,
               "there are too many scores: {}", scores);
  check_thresholds(op, "max_detections");
  op.set_output("kept_boxes", DType::float32, {kUnknownSize, 4});
  op.set_output("kept_scores", DType::float32, {kUnknownSize});
  for (const char* name : {"classes", "image_indices", "box_indices"}) {
    op.set_output(name, DType::int32, {kUnknownSize});
  }
}

OP_IMPL(select_detections) {
  const auto allocate = [&](int64_t count) {
    const auto ids = [&](const char* name) {
      return op.allocate_output(name, {count}).mutable_data<int32_t>();
    };
    return Detections{op.allocate_output("kept_boxes", {count, 4}).mutable_data<float>(),
                      op.allocate_output("kept_scores", {count}).mutable_data<float>(),
                      ids("classes"), ids("image_indices"), ids("box_indices")};
  };
  const Tensor boxes = as_dtype(op.launch(), op.input("boxes"), DType::float32);
  const Tensor scores = as_dtype(op.launch(), op.input("scores"), DType::float32);
  const DetectionRule rule{
      .suppression = suppression_of(op, "max_detections", scores.dim(1) * scores.dim(2)),
      .multi_label = op.attr<bool>("multi_label"),
      .across_classes = op.attr<bool>("across_classes")};
  if (scores.size() == 0 || rule.suppression.limit == 0) {
    allocate(0);
    return;
  }
  helpers::select_detections(op.launch(), {boxes, scores, op.attr<BoxFormat>("format")}, rule,
                             allocate);
}

}  // namespace ndops
