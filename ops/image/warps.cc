// Affine and perspective warps with OpenCV's coordinates: the centre of a pixel is at its index.

#include "core/slots/warping.h"
#include "ops/image/pictures.h"
#include "ops/staging.h"

namespace ndops {

template <>
struct Choices<BorderMode> {
  static constexpr std::string_view kName = "BorderMode";
  static constexpr std::array kValues{"constant", "reflect", "symmetric", "edge", "wrap"};
};

namespace {

/// Declares what follows an op's inputs and its size.
OpBuilder& declare_sampling(OpBuilder& op, BorderMode border) {
  constexpr DTypeSet kTypes{DType::uint8,   DType::uint16,   DType::int16,
                            DType::float16, DType::bfloat16, DType::float32};
  return op.attr("method", Interpolation::linear, "The filter, which does not antialias.")
      .attr("border", border, "What lies outside the picture, named as the modes of pad.")
      .attr("fill", FloatList{0},
            "The constant border's value, or one for each of up to 4 channels.")
      .attribute_input("size")
      .helper(helpers::warp)
      .helper(helpers::convert)
      .composed_of({"round"})
      .allow("image", kTypes)
      .same("result", "image");
}

void declare_warp(OpBuilder& op, std::string_view matrix_doc) {
  op.family("image")
      .input("image", kImageDoc)
      .input("matrix", matrix_doc)
      .attr("size", IntList{}, "The result's height and width; none for those of image.")
      .attr("inverse", false, "True if matrix goes from the result to image instead.")
      .output("result",
              "The rank of image for one matrix, and else [batch, height, width, channels].")
      .allow("matrix", kNumbers);
  declare_sampling(op, BorderMode::constant);
}

/// The size of a batch that two operands share, where one of 1 serves all.
int64_t common_batch(int64_t a, int64_t b, std::string_view names) {
  REQUIRE_TRUE(a == b || a == 1 || b == 1, "{} must have equal batches, or one of 1, got {} and {}",
               names, a, b);
  return a == 1 ? b : a;
}

/// The batch of an input that is [rows, columns] or [batch, rows, columns].
int64_t batch_of(const OpArguments& op, std::string_view name, int64_t rows, int64_t columns) {
  const TensorSpec& x = op.input(name);
  REQUIRE_TRUE((x.rank() == 2 || x.rank() == 3) && x.dim(-2) == rows && x.dim(-1) == columns,
               "{0} must be [{1}, {2}] or [batch, {1}, {2}], got shape {3}", name, rows, columns,
               x.shape);
  return x.rank() == 3 ? x.dim(0) : 1;
}

/// Such an input as float64 with its batch axis.
Tensor batched_input(const OpContext& op, std::string_view name) {
  const Tensor x = dense_input_as(op, name, DType::float64);
  return x.rank() == 3 ? x : x.reshape({1, x.dim(0), x.dim(1)});
}

/// For an op whose maps come from the input `name`, each of [rows, columns].
void infer_warp(ShapeContext& op, std::string_view name, int64_t rows, int64_t columns) {
  const TensorSpec& image = op.input("image");
  const Shape source = batch_shape(image);
  const int64_t maps = batch_of(op, name, rows, columns);
  const IntList& size = op.attr<IntList>("size");
  const TensorSpec result{image.dtype, size.empty() ? image.shape : resized_shape(image, size)};
  Shape target = batch_shape(result);
  REQUIRE_TRUE(std::max({source[1], source[2], target[1], target[2]}) <= kLongestWarpSide,
               "no side may be longer than {}, got the shape {} for the result {}",
               kLongestWarpSide, image.shape, result.shape);
  fill_color(op, image.dtype, source[3]);
  REQUIRE_TRUE(std::ssize(op.attr<FloatList>("fill")) <= WarpSource::kFills,
               "fill must be one number for more than {} channels", WarpSource::kFills);
  target[0] = common_batch(source[0], maps, fmt::format("image and {}", name));
  op.set_output("result", image.dtype, op.input(name).rank() == 3 ? target : result.shape);
}

void run_warp(OpContext& op, const Tensor& matrices, bool is_inverse) {
  const LaunchContext& context = op.launch();
  const Tensor result = as_batch(context, op.output("result"));
  const DType dtype = result.dtype() == DType::uint8 ? DType::uint8 : DType::float32;
  const Tensor images = as_batch(context, dense_input_as(op, "image", dtype));
  const auto border = op.attr<BorderMode>("border");
  WarpRule rule{{{images.dim(1), border},
                 {images.dim(2), border},
                 images.dim(3),
                 border == BorderMode::constant,
                 {}},
                op.attr<Interpolation>("method"),
                is_inverse};
  for (int64_t c = 0; c < std::min<int64_t>(images.dim(3), WarpSource::kFills); ++c) {
    rule.source.fill[c] = static_cast<float>(of_channel(op.attr<FloatList>("fill"), c));
  }
  if (result.dtype() == dtype) return helpers::warp(context, images, matrices, rule, result);
  const Tensor floats = Tensor::empty(dtype, result.shape(), context.device);
  helpers::warp(context, images, matrices, rule, floats);
  if (kIntegers.contains(result.dtype())) call("round", {floats}, {}, context, {floats});
  helpers::convert(context, floats, result);
}

}  // namespace

DECLARE_OP(warp_affine)
    .doc(
        "Moves, turns, scales and shears pictures, as OpenCV's warpAffine does.\n\n"
        "The centre of a pixel is at its index. A matrix that cannot be inverted gives fill.");
DECLARE_TYPES(warp_affine) {
  declare_warp(types,
               "[2, 3] or [batch, 2, 3]: takes (x, y, 1) in image to (x, y) in the result. One "
               "picture serves all matrices, and one matrix all pictures.");
}
DECLARE_SHAPE_FN(warp_affine) {
  infer_warp(op, "matrix", 2, 3);
}
OP_IMPL(warp_affine) {
  run_warp(op, batched_input(op, "matrix"), op.attr<bool>("inverse"));
}

DECLARE_OP(warp_perspective)
    .doc(
        "Applies a projective map to pictures, as OpenCV's warpPerspective does.\n\n"
        "The centre of a pixel is at its index. A matrix that cannot be inverted gives fill, as "
        "does a pixel whose place in the picture is not finite.");
DECLARE_TYPES(warp_perspective) {
  declare_warp(types,
               "[3, 3] or [batch, 3, 3]: takes (x, y, 1) in image to a multiple of (x, y, 1) in "
               "the result. One picture serves all matrices, and one matrix all pictures.");
}
DECLARE_SHAPE_FN(warp_perspective) {
  infer_warp(op, "matrix", 3, 3);
}
OP_IMPL(warp_perspective) {
  run_warp(op, batched_input(op, "matrix"), op.attr<bool>("inverse"));
}

DECLARE_OP(perspective_transform)
    .family("image")
    .doc(
        "Finds the matrix for warp_perspective that takes four points to four others.\n\n"
        "If three of either four lie on a line, there is none, and the result is NaN.")
    .input("source", "[4, 2] or [batch, 4, 2]: x and y.")
    .input("target", "Likewise. Either may have one set of points for all of the other's.")
    .output("matrix", "[3, 3] or [batch, 3, 3], scaled to end in 1 unless it ends in 0.")
    .helper(helpers::solve_homographies)
    .helper(helpers::convert);

DECLARE_TYPES(perspective_transform) {
  types.allow("source", kNumbers).allow("target", kNumbers).allow("matrix", {DType::float64});
}

DECLARE_SHAPE_FN(perspective_transform) {
  const int64_t sources = batch_of(op, "source", 4, 2);
  const int64_t batch = common_batch(sources, batch_of(op, "target", 4, 2), "source and target");
  const bool is_single = op.input("source").rank() == 2 && op.input("target").rank() == 2;
  op.set_output("matrix", DType::float64, is_single ? Shape{3, 3} : Shape{batch, 3, 3});
}

OP_IMPL(perspective_transform) {
  const Tensor& matrix = op.output("matrix");
  helpers::solve_homographies(op.launch(), batched_input(op, "source"), batched_input(op, "target"),
                              matrix.reshape({matrix.size() / 9, 3, 3}));
}

DECLARE_OP(crop_quads)
    .family("image")
    .doc(
        "Cuts quadrilaterals out of a picture and straightens each into a rectangle of one "
        "size.\n\n"
        "It is warp_perspective by the perspective_transform from the corners to (0, 0), "
        "(width, 0), (width, height) and (0, height). A quad with three corners on a line gives "
        "fill.")
    .input("image",
           "[height, width] or [height, width, channels], or a batch of one for each quad.")
    .input("quads",
           "[count, 4, 2] or [4, 2]: x and y of the top left, top right, bottom right and bottom "
           "left corners. The count may be 0.")
    .required_attr<IntList>("size", "The height and width of each crop.")
    .output("result", "[count, height, width, channels], or the rank of image for [4, 2].")
    .helper(helpers::solve_homographies);

DECLARE_TYPES(crop_quads) {
  declare_sampling(types, BorderMode::edge).allow("quads", kNumbers);
}

DECLARE_SHAPE_FN(crop_quads) {
  resized_shape(op.input("image"), op.attr<IntList>("size"));
  infer_warp(op, "quads", 4, 2);
}

OP_IMPL(crop_quads) {
  const LaunchContext& context = op.launch();
  const auto height = static_cast<double>(op.attr<IntList>("size")[0]);
  const auto width = static_cast<double>(op.attr<IntList>("size")[1]);
  const Tensor corners = Tensor::of<double>({0, 0, width, 0, width, height, 0, height}, {1, 4, 2});
  const Tensor quads = batched_input(op, "quads");
  const Tensor matrices = Tensor::empty(DType::float64, {quads.dim(0), 3, 3}, context.device);
  helpers::solve_homographies(context, corners.to(context.device, context), quads, matrices);
  run_warp(op, matrices, true);
}

}  // namespace ndops
