#include "core/slots/volumes.h"
#include "ops/staging.h"

namespace ndops {

DECLARE_OP(connected_components_3d)
    .family("image")
    .doc(
        "Labels each connected region of equal, non-zero voxels.\n\n"
        "Zero and false are background and get the label 0. Each NaN is a component of its own. "
        "Labels run from 1 in raster order of each component's first voxel, as scikit-image's do, "
        "and continue across a batch.")
    .input("volumes", "[depth, height, width] or [batch, depth, height, width].")
    .attr("connectivity", 6,
          "6 joins voxels that share a face, 18 also those that share an edge, and 26 also those "
          "that share a corner.")
    .one_of({6, 18, 26})
    .attr("dtype", DType::int32,
          "The labels' dtype. It must hold the number of components that the slices have on their "
          "own.")
    .one_of({DType::int32, DType::int64})
    .output("labels", "The shape of volumes.")
    .composed_of({"reduce_max"})
    .helper(helpers::connected_components)
    .helper(helpers::join_slices)
    .helper(helpers::convert);

DECLARE_TYPES(connected_components_3d) {
  types.allow("volumes", kNumbersAndBool).allow("labels", kIndices);
}

DECLARE_SHAPE_FN(connected_components_3d) {
  const TensorSpec& volumes = op.input("volumes");
  REQUIRE_TRUE(volumes.rank() == 3 || volumes.rank() == 4,
               "volumes must have rank 3 or 4 ([D, H, W] or [N, D, H, W]), got shape {}",
               volumes.shape);
  REQUIRE_TRUE(std::max(volumes.dim(-2), volumes.dim(-1)) <= INT32_MAX,
               "the height and the width must be below 2^31, got shape {}", volumes.shape);
  op.set_output("labels", op.attr<DType>("dtype"), volumes.shape);
}

OP_IMPL(connected_components_3d) {
  const Tensor volumes = op.contiguous_input("volumes");
  const int64_t height = volumes.dim(-2);
  const int64_t width = volumes.dim(-1);
  const Tensor slices = volumes.reshape({volumes.size() / (height * width), height, width});
  const Tensor labels = op.output("labels").reshape(slices.shape());
  const auto connectivity = op.attr<int64_t>("connectivity");
  const int axes = connectivity == 6 ? 1 : connectivity == 18 ? 2 : 3;
  helpers::connected_components(op.launch(), slices, {.diagonals = axes > 1}, labels);
  const Tensor highest = call("reduce_max", {labels}, {}, op.launch())[0];
  const int64_t count =
      as_dtype(op.launch(), highest, DType::int64).to(Device{}, op.launch()).data<int64_t>()[0];
  if (count > 1) helpers::join_slices(op.launch(), {slices, volumes.dim(-3), axes}, count, labels);
}

}  // namespace ndops
