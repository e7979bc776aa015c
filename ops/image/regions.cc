// Cleaning masks by their components, and measuring labelled regions.

#include "core/slots/regions.h"

#include "ops/image/region_operands.h"
#include "ops/staging.h"

namespace ndops {
namespace {

constexpr std::string_view kLabelsDoc =
    "[height, width] or [batch, height, width], with 0 for background, as component_stats takes "
    "them.";

ComponentStats measure(const LaunchContext& context, const Tensor& labels) {
  ComponentStats stats;
  helpers::component_stats(context, labels, [&](int64_t count) {
    REQUIRE_TRUE(count <= INT32_MAX, "labels must be below 2^31, got {}", count);
    return stats = {.boxes = Tensor::empty(DType::int32, {count, 4}, context.device),
                    .areas = Tensor::empty(DType::int64, {count}, context.device),
                    .centroids = Tensor::empty(DType::float64, {count, 2}, context.device),
                    .images = Tensor::empty(DType::int32, {count}, context.device)};
  });
  return stats;
}

void declare_cleaning(OpBuilder& op, std::string_view connectivity_doc) {
  op.family("image")
      .input("masks", "[height, width] or [batch, height, width], with 0 for background.",
             Layout::nhw)
      .attr("connectivity", 4, connectivity_doc)
      .one_of({4, 8})
      .output("cleaned", "The shape of masks.", Layout::nhw)
      .helper(helpers::connected_components)
      .helper(helpers::component_stats)
      .helper(helpers::clean_components)
      .allow("masks", kNumbersAndBool)
      .same("cleaned", "masks");
}

void shape_cleaning(ShapeContext& op) {
  const Shape shape = mask_batch_shape(op, "masks");
  REQUIRE_TRUE(shape[1] * shape[2] <= UINT32_MAX,
               "an image must have fewer than 2^32 pixels, got shape {}", shape);
  op.set_output("cleaned", op.input("masks").dtype, op.input("masks").shape);
}

/// Labels `parts`, and changes those of `masks` that `cleaning` picks out.
void clean(OpContext& op, const Tensor& masks, const Tensor& parts, const Cleaning& cleaning) {
  const Tensor labels = Tensor::empty(DType::int32, masks.shape(), masks.device());
  helpers::connected_components(op.launch(), parts,
                                {.diagonals = op.attr<int64_t>("connectivity") == 8}, labels);
  const ComponentStats stats = measure(op.launch(), labels);
  helpers::clean_components(op.launch(), masks, {labels, stats}, cleaning, op.output("cleaned"));
}

void declare_rects(OpBuilder& op) {
  op.family("image")
      .attr("unclip", 0.0,
            "Each side moves out by this times area / perimeter, which undoes the shrinking that "
            "DB text detectors are trained with. 1.5 is usual for those.")
      .attr("margin", 0.0, "Each side then moves out by so many pixels more.")
      .output("rects",
              "[rect, 5]: the centre's x and y, the width, the height, and the width's angle in "
              "degrees, clockwise on the screen, above -45 and up to 45.")
      .output("corners",
              "[rect, 4, 2]: x and y of the top left, top right, bottom right and bottom left.")
      .helper(helpers::convert)
      .allow("rects", {DType::float32})
      .allow("corners", {DType::float32});
}

void shape_rects(ShapeContext& op, int64_t count) {
  for (const char* name : {"unclip", "margin"}) {
    const auto value = op.attr<double>(name);
    REQUIRE_TRUE(value >= 0 && std::isfinite(value), "{} must be finite and not negative, got {}",
                 name, value);
  }
  op.set_output("rects", DType::float32, {count, 5});
  op.set_output("corners", DType::float32, {count, 4, 2});
}

RectWriter rect_writer(const OpContext& op, const Tensor& rects, const Tensor& corners) {
  return {op.attr<double>("unclip"), op.attr<double>("margin"), rects.mutable_data<float>(),
          corners.mutable_data<float>()};
}

constexpr std::string_view kJoinsDoc =
    "4 joins pixels that share an edge; 8 also those that share a corner.";

}  // namespace

DECLARE_OP(filter_components)
    .doc(
        "Erases the components that are too small or too large.\n\n"
        "A component is a connected region of equal, non-zero pixels, so threshold a soft mask "
        "first. The others keep their values.")
    .attr("min_area", 0, "The fewest pixels that a component may have.")
    .attr("max_area", int64_t{INT64_MAX}, "The most pixels that a component may have.");

DECLARE_TYPES(filter_components) {
  declare_cleaning(types, kJoinsDoc);
}

DECLARE_SHAPE_FN(filter_components) {
  const auto least = op.attr<int64_t>("min_area");
  const auto most = op.attr<int64_t>("max_area");
  REQUIRE_TRUE(least >= 0 && least <= most, "min_area must be from 0 to max_area, got {} and {}",
               least, most);
  shape_cleaning(op);
}

OP_IMPL(filter_components) {
  const Tensor masks = mask_batch(op, "masks");
  clean(op, masks, masks,
        {Cleaning::Kind::keep_by_area, op.attr<int64_t>("min_area"), op.attr<int64_t>("max_area")});
}

DECLARE_OP(keep_largest_component)
    .doc(
        "Erases all but the largest component of each image.\n\n"
        "A component is a connected region of equal, non-zero pixels, so threshold a soft mask "
        "first. Of equal areas, the first in raster order stays.");

DECLARE_TYPES(keep_largest_component) {
  declare_cleaning(types, kJoinsDoc);
}

DECLARE_SHAPE_FN(keep_largest_component) {
  shape_cleaning(op);
}

OP_IMPL(keep_largest_component) {
  const Tensor masks = mask_batch(op, "masks");
  clean(op, masks, masks, {Cleaning::Kind::keep_largest});
}

DECLARE_OP(fill_holes)
    .doc(
        "Fills each region of zeros that does not reach the image's border.\n\n"
        "A hole takes the value of the pixel above its first in raster order, so a mask of 0 and "
        "255 stays one, and a hole within one label gets that label.")
    .attr("max_area", int64_t{INT64_MAX}, "Holes of more pixels stay.")
    .composed_of({"boolean_not"})
    .helper(helpers::convert);

DECLARE_TYPES(fill_holes) {
  declare_cleaning(types,
                   "Of the background: with 8, a gap between two corners opens a hole, and with 4 "
                   "it does not.");
}

DECLARE_SHAPE_FN(fill_holes) {
  REQUIRE_TRUE(op.attr<int64_t>("max_area") >= 0, "max_area must not be negative, got {}",
               op.attr<int64_t>("max_area"));
  shape_cleaning(op);
}

OP_IMPL(fill_holes) {
  const Tensor masks = mask_batch(op, "masks");
  const Tensor background =
      call("boolean_not", {as_dtype(op.launch(), masks, DType::boolean)}, {}, op.launch())[0];
  clean(op, masks, background, {Cleaning::Kind::fill_holes, 0, op.attr<int64_t>("max_area")});
}

DECLARE_OP(min_area_rects)
    .doc(
        "Finds the rotated rectangle of least area around each labelled region.\n\n"
        "Row k is for label k + 1, up to the highest label. A rectangle holds the centres of the "
        "pixels, as OpenCV's minAreaRect of the region's contour does, so one pixel has the size "
        "0. A label that no pixel has gets NaNs and the image -1.")
    .input("labels", kLabelsDoc, Layout::nhw)
    .helper(helpers::component_stats)
    .helper(helpers::enclose_regions);

DECLARE_TYPES(min_area_rects) {
  declare_rects(types);
  types.output("image_indices",
               "[rect]: the place in the batch of the image that holds the label.");
  types.allow("labels", kLabelTypes).allow("image_indices", {DType::int32});
}

DECLARE_SHAPE_FN(min_area_rects) {
  mask_batch_shape(op, "labels");
  shape_rects(op, kUnknownSize);
  op.set_output("image_indices", DType::int32, {kUnknownSize});
}

OP_IMPL(min_area_rects) {
  const Tensor given = mask_batch(op, "labels");
  const ComponentStats stats = measure(op.launch(), given);
  const Tensor labels = as_dtype(op.launch(), given, DType::int32);
  const int64_t count = stats.areas.size();
  const Tensor rects = op.allocate_output("rects", {count, 5});
  const Tensor corners = op.allocate_output("corners", {count, 4, 2});
  op.set_output("image_indices", stats.images);
  if (count > 0) {
    helpers::enclose_regions(op.launch(), {labels, stats}, rect_writer(op, rects, corners));
  }
}

DECLARE_OP(min_area_rects_of_points)
    .doc(
        "Finds the rotated rectangle of least area around each set of points.\n\n"
        "A set that is empty, or has a point that is not finite, gets NaNs.")
    .input("points", kPointsDoc)
    .optional_input("offsets", kOffsetsDoc)
    .helper(helpers::enclose_points);

DECLARE_TYPES(min_area_rects_of_points) {
  declare_rects(types);
  types.allow("points", kNumbers).allow("offsets", kIndices);
}

DECLARE_SHAPE_FN(min_area_rects_of_points) {
  shape_rects(op, point_set_count(op));
}

OP_IMPL(min_area_rects_of_points) {
  const Tensor points = dense_input_as(op, "points", DType::float64);
  helpers::enclose_points(op.launch(), points.reshape({points.size() / 2, 2}),
                          point_set_offsets(op),
                          rect_writer(op, op.output("rects"), op.output("corners")));
}

DECLARE_OP(component_means)
    .family("image")
    .doc(
        "Averages a map over each labelled region, such as a text detector's probabilities.\n\n"
        "The values are read as float32 and summed in float64.")
    .input("labels", kLabelsDoc, Layout::nhw)
    .input("values", "The shape of labels.", Layout::nhw)
    .output("means", "[label]: row k is for label k + 1, and NaN if no pixel has that.")
    .helper(helpers::component_stats)
    .helper(helpers::component_means)
    .helper(helpers::convert);

DECLARE_TYPES(component_means) {
  types.allow("labels", kLabelTypes).allow("values", kNumbersAndBool);
  types.allow("means", {DType::float32});
}

DECLARE_SHAPE_FN(component_means) {
  mask_batch_shape(op, "labels");
  REQUIRE_TRUE(op.input("values").shape == op.input("labels").shape,
               "values must have the shape of labels, {}, got {}", op.input("labels").shape,
               op.input("values").shape);
  op.set_output("means", DType::float32, {kUnknownSize});
}

OP_IMPL(component_means) {
  const Tensor given = mask_batch(op, "labels");
  const ComponentStats stats = measure(op.launch(), given);
  const Tensor labels = as_dtype(op.launch(), given, DType::int32);
  const Tensor values = dense_input_as(op, "values", DType::float32);
  const Tensor& means = op.allocate_output("means", stats.areas.shape());
  if (means.size() == 0) return;
  helpers::component_means(op.launch(), {labels, stats}, values.data<float>(),
                           means.mutable_data<float>());
}

}  // namespace ndops
