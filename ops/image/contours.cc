#include "core/slots/contours.h"

#include "ops/image/region_operands.h"
#include "ops/staging.h"

namespace ndops {

DECLARE_OP(find_contours)
    .family("image")
    .doc(
        "Traces the borders of the regions of non-zero pixels, and of their holes.\n\n"
        "Pixels that share a corner are joined. The points, their order and the order of the "
        "contours are those of OpenCV's findContours with RETR_TREE: each contour is followed by "
        "those inside it, and of neighbours the one that starts last in raster order comes first.")
    .input("masks", "[height, width] or [batch, height, width].", Layout::nhw)
    .attr("outer_only", false, "Whether to leave out holes and all that lies in them.")
    .attr("simplify", true, "Whether a straight run of pixels gives only its ends.")
    .output("points", "[point, 2]: x and y of border pixels, one contour after another.")
    .output("offsets",
            "[contour + 1]: where each starts among the points, and where the last ends.")
    .output("parents", "[contour]: the contour around it, or -1.")
    .output("is_hole", "[contour]: whether it runs round a hole.")
    .output("image_indices", "[contour]: its image's place in the batch.")
    .helper(helpers::find_contours);

DECLARE_TYPES(find_contours) {
  types.allow("masks", kNumbersAndBool).allow("points", {DType::int32});
  types.allow("offsets", {DType::int64}).allow("parents", {DType::int64});
  types.allow("is_hole", {DType::boolean}).allow("image_indices", {DType::int32});
}

DECLARE_SHAPE_FN(find_contours) {
  const Shape shape = mask_batch_shape(op, "masks");
  REQUIRE_TRUE(shape[1] * shape[2] < INT32_MAX,
               "an image must have fewer than 2^31 pixels, got shape {}", shape);
  op.set_output("points", DType::int32, {kUnknownSize, 2});
  op.set_output("offsets", DType::int64, {kUnknownSize});
  op.set_output("parents", DType::int64, {kUnknownSize});
  op.set_output("is_hole", DType::boolean, {kUnknownSize});
  op.set_output("image_indices", DType::int32, {kUnknownSize});
}

OP_IMPL(find_contours) {
  const Tensor masks =
      dense_input_as(op, "masks", DType::boolean).reshape(mask_batch_shape(op, "masks"));
  std::vector<Contours> found;
  if (masks.size() > 0) {
    found = helpers::find_contours(op.launch(), masks,
                                   {op.attr<bool>("outer_only"), op.attr<bool>("simplify")});
  }
  int64_t point_count = 0;
  int64_t count = 0;
  for (const Contours& contours : found) {
    point_count += std::ssize(contours.points);
    count += std::ssize(contours.ends);
  }
  auto* const points = reinterpret_cast<PlanePoint<int32_t>*>(
      op.allocate_output("points", {point_count, 2}).mutable_bytes());
  auto* const offsets = op.allocate_output("offsets", {count + 1}).mutable_data<int64_t>();
  auto* const parents = op.allocate_output("parents", {count}).mutable_data<int64_t>();
  auto* const holes = op.allocate_output("is_hole", {count}).mutable_data<bool>();
  auto* const images = op.allocate_output("image_indices", {count}).mutable_data<int32_t>();
  offsets[0] = 0;
  int64_t first = 0;
  for (int32_t image = 0; image < std::ssize(found); ++image) {
    const Contours& contours = found[image];
    std::ranges::copy(contours.points, points + offsets[first]);
    for (int64_t i = 0; i < std::ssize(contours.ends); ++i) {
      offsets[first + i + 1] = offsets[first] + contours.ends[i];
      parents[first + i] = contours.parents[i] < 0 ? -1 : first + contours.parents[i];
      holes[first + i] = contours.holes[i];
      images[first + i] = image;
    }
    first += std::ssize(contours.ends);
  }
}

}  // namespace ndops
