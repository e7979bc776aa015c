#include "core/slots/components.h"

#include "ops/image/region_operands.h"

namespace ndops {

DECLARE_OP(connected_components)
    .family("image")
    .doc(
        "Labels each connected region of equal, non-zero pixels.\n\n"
        "Zero, false and the empty string are background and get the label 0. Each NaN pixel is a "
        "component of its own. Labels run from 1 in raster order of each component's first pixel, "
        "and are the same on any number of threads.")
    .input("images", "[height, width] or [batch, height, width].", Layout::nhw)
    .attr("connectivity", 4, "4 joins pixels that share an edge; 8 also those that share a corner.")
    .one_of({4, 8})
    .attr("per_image", false, "Whether the labels start again from 1 in each image of a batch.")
    .attr("dtype", DType::int32, "The labels' dtype. A count that does not fit is refused.")
    .one_of({DType::int32, DType::int64})
    .output("labels", "The shape of images.", Layout::nhw)
    .helper(helpers::connected_components);

DECLARE_TYPES(connected_components) {
  types.allow("images", kAllDTypes).allow("labels", kIndices);
}

DECLARE_SHAPE_FN(connected_components) {
  mask_batch_shape(op, "images");
  op.set_output("labels", op.attr<DType>("dtype"), op.input("images").shape);
}

OP_IMPL(connected_components) {
  const Tensor images = mask_batch(op, "images");
  const LabelingOptions options{.diagonals = op.attr<int64_t>("connectivity") == 8,
                                .per_image = op.attr<bool>("per_image")};
  helpers::connected_components(op.launch(), images, options,
                                op.output("labels").reshape(images.shape()));
}

DECLARE_OP(component_stats)
    .family("image")
    .doc(
        "Measures each labelled region.\n\n"
        "Row k describes label k + 1, up to the highest label. A label that no pixel has gets the "
        "empty box (0, 0, -1, -1), the area 0, a NaN centroid and the image -1. Negative labels "
        "are refused, and so is a label that occurs in two images.")
    .input("labels", "[height, width] or [batch, height, width], with 0 for background.",
           Layout::nhw)
    .output("boxes", "[label, 4]: ymin, xmin, ymax, xmax in pixels, all inclusive.")
    .output("areas", "[label]: the number of pixels.")
    .output("centroids", "[label, 2]: the mean y and x.")
    .output("image_indices", "[label]: the place in the batch of the image that holds the label.")
    .helper(helpers::component_stats);

DECLARE_TYPES(component_stats) {
  types.allow("labels", kLabelTypes);
  types.allow("boxes", {DType::int32}).allow("areas", {DType::int64});
  types.allow("centroids", {DType::float64}).allow("image_indices", {DType::int32});
}

DECLARE_SHAPE_FN(component_stats) {
  mask_batch_shape(op, "labels");
  op.set_output("boxes", DType::int32, {kUnknownSize, 4});
  op.set_output("areas", DType::int64, {kUnknownSize});
  op.set_output("centroids", DType::float64, {kUnknownSize, 2});
  op.set_output("image_indices", DType::int32, {kUnknownSize});
}

OP_IMPL(component_stats) {
  helpers::component_stats(op.launch(), mask_batch(op, "labels"), [&](int64_t count) {
    return ComponentStats{.boxes = op.allocate_output("boxes", {count, 4}),
                          .areas = op.allocate_output("areas", {count}),
                          .centroids = op.allocate_output("centroids", {count, 2}),
                          .images = op.allocate_output("image_indices", {count})};
  });
}

}  // namespace ndops
