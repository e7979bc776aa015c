// Warping by a grid of coordinates.

#include "core/interpolation.h"
#include "ops/image/point_sampling.h"
#include "ops/staging.h"

namespace ndops {

template <>
struct Choices<GridPadding> {
  static constexpr std::string_view kName = "GridPadding";
  static constexpr std::array kValues{"zeros", "border", "reflection"};
};

namespace {

constexpr std::string_view kCornersDoc =
    "Whether -1 and 1 are the centres of the end pixels. Otherwise they are their outer edges.";

/// The centres of `size` pixels, from -1 to 1.
Tensor pixel_centres(int64_t size, bool align_corners) {
  const auto span = static_cast<double>(align_corners && size > 1 ? size - 1 : size);
  Tensor centres = Tensor::empty(DType::float64, {size});
  for (int64_t i = 0; i < size; ++i) {
    centres.mutable_data<double>()[i] = static_cast<double>(2 * i + 1 - size) / span;
  }
  return centres;
}

}  // namespace

DECLARE_OP(grid_sample)
    .family("image")
    .doc(
        "Samples images at the coordinates in a grid, as ONNX and PyTorch do.\n\n"
        "A NaN coordinate lies far before the start. Integer results are truncated.")
    .input("x", "[batch, channels, spatial...], with 1 to 3 spatial axes.")
    .input("grid",
           "[batch, points..., coordinate]: from -1 to 1 inside x, with its last axis first, as in "
           "x, y.")
    .attr("method", Interpolation::linear, "How values between pixels are made.")
    .attr("padding", GridPadding::zeros, "What lies outside x.")
    .attr("align_corners", false, kCornersDoc)
    .output("result", "[batch, channels, points...].");

DECLARE_TYPES(grid_sample) {
  uses_point_sampling(types).allow("x", kNumbersAndBool).allow("grid", kFloats).same("result", "x");
}

DECLARE_SHAPE_FN(grid_sample) {
  const TensorSpec& x = op.input("x");
  const TensorSpec& grid = op.input("grid");
  REQUIRE_TRUE(x.rank() > 2 && x.rank() <= 2 + kMaxGridRank,
               "x must be [batch, channels] and 1 to {} spatial axes, got shape {}", kMaxGridRank,
               x.shape);
  REQUIRE_TRUE(grid.rank() >= 2 && grid.dim(0) == x.dim(0) && grid.dim(-1) == x.rank() - 2,
               "grid must be [{}, points..., {}] for x of shape {}, got shape {}", x.dim(0),
               x.rank() - 2, x.shape, grid.shape);
  Shape shape = grid.shape;
  shape.erase(shape.size() - 1);
  shape.insert(1, x.dim(1));
  require_pixels(x.shape, shape);
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(grid_sample) {
  const Tensor& x = op.input("x");
  const bool is_wide = x.dtype() != DType::float32 && size_of(x.dtype()) >= 4;
  const DType dtype = is_wide ? DType::float64 : DType::float32;
  const Tensor grid = dense_input_as(op, "grid", dtype);
  const int rank = x.rank() - 2;
  const Tensor source = sampled_source(op.launch(), x, dtype, grid.size() / rank);
  GridGeometry geometry{grid.bytes(),
                        grid.size() / rank / x.dim(0),
                        rank,
                        source.strides()[0],
                        {},
                        op.attr<GridPadding>("padding"),
                        op.attr<bool>("align_corners")};
  for (int k = 0; k < rank; ++k) geometry.axes[k] = sampled_axis(source, x.rank() - 1 - k);
  PointSampling sampling{GridSampler<2>{geometry}, source.strides()[1]};
  const auto method = op.attr<Interpolation>("method");
  if (method == Interpolation::nearest) sampling.sampler = GridSampler<1>{geometry};
  if (method == Interpolation::cubic) sampling.sampler = GridSampler<4>{geometry};
  compute_result_as(op, dtype, [&](const Tensor& result) {
    helpers::sample_points(op.launch(), source, sampling, points_then_channels(result));
  });
}

DECLARE_OP(affine_grid)
    .family("image")
    .doc("Makes the grid with which grid_sample applies affine transforms.")
    .input("theta",
           "[batch, 2, 3] or [batch, 3, 4]: each takes an output's coordinates x, y (, z), 1 to "
           "the source's.")
    .required_attr<IntList>("size", "The shape that grid_sample will give: batch, channels, sides.")
    .attr("align_corners", false, kCornersDoc)
    .attribute_input("size")
    .output("result", "[batch, sides..., coordinate].")
    .helper(helpers::convert)
    .helper(helpers::copy)
    .composed_of({"matmul"});

DECLARE_TYPES(affine_grid) {
  types.allow("theta", kFloats).same("result", "theta");
}

DECLARE_SHAPE_FN(affine_grid) {
  const TensorSpec& theta = op.input("theta");
  Shape shape(op.attr<IntList>("size"));
  const int rank = shape.size() - 2;
  REQUIRE_TRUE(rank == 2 || rank == 3, "size must be [N, C, H, W] or [N, C, D, H, W], got {}",
               shape);
  element_count(shape);
  REQUIRE_TRUE(theta.shape == Shape({shape[0], rank, rank + 1}),
               "theta must be [{}, {}, {}] for the size {}, got shape {}", shape[0], rank, rank + 1,
               shape, theta.shape);
  shape.erase(1);
  shape.push_back(rank);
  op.set_output("result", theta.dtype, shape);
}

OP_IMPL(affine_grid) {
  const LaunchContext& context = op.launch();
  const DType dtype = summing_dtype(op.input("theta").dtype());
  compute_result_as(op, dtype, [&](const Tensor& result) {
    const int rank = result.rank() - 2;
    Shape shape = result.shape();
    shape.erase(0);
    ++shape.back();
    const Tensor base = Tensor::empty(dtype, shape, context.device);
    base.select(-1, rank).copy_from(scalar_of(dtype, 1), context);
    for (int k = 0; k < rank; ++k) {
      Shape along = Shape::filled(k + 1, 1);
      along[0] = shape[rank - 1 - k];
      const Tensor centres = pixel_centres(along[0], op.attr<bool>("align_corners"));
      base.select(-1, k).copy_from(as_dtype({}, centres, dtype).reshape(along), context);
    }
    const int64_t points = base.size() / (rank + 1);
    call("matmul", {base.reshape({points, rank + 1}), dense_input_as(op, "theta", dtype)},
         {{"transpose_b", true}}, context, {result.reshape({result.dim(0), points, rank})});
  });
}

}  // namespace ndops
