// Non-maximum suppression.

#include "core/slots/suppression.h"
#include "ops/staging.h"

#include <limits>

namespace ndops {
namespace {

constexpr std::string_view kBoxesDoc =
    "[box, 4]: two opposite corners, as y, x, y, x or x, y, x, y.";
constexpr std::string_view kPickedDoc = "[picked]: the boxes that are kept, the best first.";

OpBuilder& declare_limits(OpBuilder& op, std::string_view overlap) {
  return op.family("image")
      .attr("max_output_size", int64_t{INT32_MAX}, "The most boxes to keep.")
      .attr(overlap, 0.5, "A box goes if it overlaps a better one that is kept by more than this.")
      .attr("score_threshold", double{std::numeric_limits<float>::lowest()},
            "Only boxes that score more are considered.")
      .attribute_input("max_output_size")
      .attribute_input(overlap)
      .attribute_input("score_threshold")
      .helper(helpers::suppress_boxes)
      .helper(helpers::convert)
      .helper(helpers::copy)
      .allow("scores", kFloats);
}

void check_limits(const OpArguments& op) {
  const auto most = op.attr<int64_t>("max_output_size");
  REQUIRE_TRUE(most >= 0, "max_output_size must not be negative, got {}", most);
  REQUIRE_TRUE(op.input("scores").dim(-1) < INT32_MAX, "there are too many boxes: {}",
               op.input("scores").dim(-1));
}

void check_iou_threshold(const OpArguments& op) {
  const auto threshold = op.attr<double>("iou_threshold");
  REQUIRE_TRUE(threshold >= 0 && threshold <= 1, "iou_threshold must be from 0 to 1, got {}",
               threshold);
}

void check_one_list(const OpArguments& op) {
  const Shape& boxes = op.input("boxes").shape;
  const Shape& scores = op.input("scores").shape;
  REQUIRE_TRUE(scores.size() == 1 && boxes == Shape({scores[0], 4}),
               "boxes must be [box, 4] and scores [box], got shapes {} and {}", boxes, scores);
  check_limits(op);
  check_iou_threshold(op);
}

/// Completes `rule` from the attributes. Scores of rank 1 are one list.
PickedBoxes pick_boxes(const OpContext& op, Suppression rule) {
  const Tensor scores = dense_input_as(op, "scores", DType::float32);
  const Shape lists = scores.rank() == 1 ? Shape{1, 1, scores.size()} : scores.shape();
  rule.limit = std::min(op.attr<int64_t>("max_output_size"), lists[2]);
  if (rule.limit == 0 || scores.size() == 0) return PickedBoxes(1);
  rule.overlap_threshold = static_cast<float>(
      op.attr<double>(rule.has_overlaps ? "overlap_threshold" : "iou_threshold"));
  rule.score_threshold = static_cast<float>(op.attr<double>("score_threshold"));
  return helpers::suppress_boxes(
      op.launch(), dense_input_as(op, rule.has_overlaps ? "overlaps" : "boxes", DType::float32),
      scores.reshape(lists), rule);
}

/// One field of the picks on the op's device, with zeros up to `size`.
template <class T>
Tensor column_of(const OpContext& op, const std::vector<PickedBox>& picks, T PickedBox::* field,
                 int64_t size = 0) {
  const Tensor column = Tensor::empty(kDTypeOf<T>, {std::max(size, std::ssize(picks))});
  T* const first = column.mutable_data<T>();
  std::fill(std::ranges::transform(picks, first, field).out, first + column.size(), T{});
  return column.to(op.launch().device, op.launch());
}

}  // namespace

DECLARE_OP(non_max_suppression)
    .alias("non_max_suppression_v3")
    .doc(
        "Keeps the best boxes that overlap no better one too much, by intersection over union.\n\n"
        "Of equal scores the first wins, and a NaN score is never kept. Keeping none is a normal "
        "result. Boxes and scores are compared as float32.")
    .input("boxes", kBoxesDoc)
    .input("scores", "[box].")
    .output("indices", kPickedDoc);

DECLARE_TYPES(non_max_suppression) {
  declare_limits(types, "iou_threshold").allow("boxes", kFloats).allow("indices", {DType::int32});
}

DECLARE_SHAPE_FN(non_max_suppression) {
  check_one_list(op);
  op.set_output("indices", DType::int32, {kUnknownSize});
}

OP_IMPL(non_max_suppression) {
  op.set_output("indices", column_of(op, pick_boxes(op, {})[0], &PickedBox::index));
}

DECLARE_OP(non_max_suppression_with_scores)
    .doc(
        "As non_max_suppression, with the scores too, soft suppression and results of a fixed "
        "size.")
    .input("boxes", kBoxesDoc)
    .input("scores", "[box].")
    .output("indices", kPickedDoc)
    .output("kept_scores", "[picked]: their scores when they were picked.")
    .output("count", "A scalar: how many are kept.");

DECLARE_TYPES(non_max_suppression_with_scores) {
  declare_limits(types, "iou_threshold")
      .attr("sigma", 0.0,
            "If positive, iou_threshold is not used: each kept box multiplies the other scores by "
            "exp(-iou^2 / (2 sigma)).")
      .attr("pad", false, "Whether zeros fill the results up to max_output_size.")
      .attribute_input("sigma");
  types.allow("boxes", kFloats).allow("indices", {DType::int32}).same("kept_scores", "scores");
  types.allow("count", {DType::int32});
}

DECLARE_SHAPE_FN(non_max_suppression_with_scores) {
  check_one_list(op);
  REQUIRE_TRUE(op.attr<double>("sigma") >= 0, "sigma must not be negative, got {}",
               op.attr<double>("sigma"));
  const int64_t size = op.attr<bool>("pad") ? op.attr<int64_t>("max_output_size") : kUnknownSize;
  REQUIRE_TRUE(size < INT32_MAX, "pad needs a max_output_size below {}", INT32_MAX);
  op.set_output("indices", DType::int32, {size});
  op.set_output("kept_scores", op.input("scores").dtype, {size});
  op.set_output("count", DType::int32, {});
}

OP_IMPL(non_max_suppression_with_scores) {
  const PickedBoxes lists = pick_boxes(op, {.sigma = static_cast<float>(op.attr<double>("sigma"))});
  const int64_t size = op.output_spec("indices").dim(0);
  op.set_output("indices", column_of(op, lists[0], &PickedBox::index, size));
  op.set_output("kept_scores",
                as_dtype(op.launch(), column_of(op, lists[0], &PickedBox::score, size),
                         op.input("scores").dtype()));
  op.output("count").copy_from(Tensor::scalar(static_cast<int32_t>(lists[0].size())), op.launch());
}

DECLARE_OP(non_max_suppression_overlaps)
    .doc("As non_max_suppression, with any measure of overlap given as a matrix.")
    .input("overlaps", "[box, box]: row i holds the overlap of box i with each that may be kept.")
    .input("scores", "[box].")
    .output("indices", kPickedDoc);

DECLARE_TYPES(non_max_suppression_overlaps) {
  declare_limits(types, "overlap_threshold");
  types.allow("overlaps", kFloats).allow("indices", {DType::int32});
}

DECLARE_SHAPE_FN(non_max_suppression_overlaps) {
  const Shape& overlaps = op.input("overlaps").shape;
  const Shape& scores = op.input("scores").shape;
  REQUIRE_TRUE(scores.size() == 1 && overlaps == Shape::filled(2, scores[0]),
               "overlaps must be [box, box] and scores [box], got shapes {} and {}", overlaps,
               scores);
  check_limits(op);
  op.set_output("indices", DType::int32, {kUnknownSize});
}

OP_IMPL(non_max_suppression_overlaps) {
  op.set_output("indices",
                column_of(op, pick_boxes(op, {.has_overlaps = true})[0], &PickedBox::index));
}

DECLARE_OP(non_max_suppression_by_class)
    .doc("Runs non_max_suppression for each class of each image on its own, as ONNX does.")
    .input("boxes", "[image, box, 4].")
    .input("scores", "[image, class, box].")
    .attr("centered", false,
          "Whether a box is its centre and its lengths, as in x, y, width, height. Otherwise it is "
          "two opposite corners.")
    .output("indices", "[picked, 3]: image, class and box, in that order and then the best first.");

DECLARE_TYPES(non_max_suppression_by_class) {
  declare_limits(types, "iou_threshold").allow("boxes", kFloats).allow("indices", {DType::int64});
}

DECLARE_SHAPE_FN(non_max_suppression_by_class) {
  const Shape& boxes = op.input("boxes").shape;
  const Shape& scores = op.input("scores").shape;
  REQUIRE_TRUE(scores.size() == 3 && boxes == Shape({scores[0], scores[2], 4}),
               "boxes must be [image, box, 4] and scores [image, class, box], got shapes {} and {}",
               boxes, scores);
  check_limits(op);
  check_iou_threshold(op);
  op.set_output("indices", DType::int64, {kUnknownSize, 3});
}

OP_IMPL(non_max_suppression_by_class) {
  const PickedBoxes lists = pick_boxes(op, {.centred = op.attr<bool>("centered")});
  const int64_t classes = op.input("scores").dim(1);
  IntList rows;
  for (int64_t list = 0; list < std::ssize(lists); ++list) {
    for (const PickedBox& pick : lists[list]) {
      rows.insert(rows.end(), {list / classes, list % classes, pick.index});
    }
  }
  op.set_output("indices",
                Tensor::of(rows, {std::ssize(rows) / 3, 3}).to(op.launch().device, op.launch()));
}

}  // namespace ndops
