// Ops that move blocks of pixels into the channels or the batch, and back. Each is one copy between
// two views, in which the spatial axes are cut into blocks and places within a block.

#include <array>

#include "core/slots/elementwise.h"
#include "ops/shape/axes.h"
#include "ops/shape/view_op.h"
#include "ops/window/front_door.h"

namespace ndops {

enum class DepthOrder : uint8_t { dcr, crd };

template <>
struct Choices<DepthOrder> {
  static constexpr std::string_view kName = "DepthOrder";
  static constexpr std::array kValues{"dcr", "crd"};
};

namespace {

void declare_depth(OpBuilder& types) {
  types.family("shape")
      .input("x", "A batch of images, with four axes.")
      .required_attr<int64_t>("block_size", "The side of a block, in pixels.")
      .attr("data_format", DataFormat::channels_last, "Where the channel axis is.")
      .attr("order", DepthOrder::dcr,
            "How the deep channels count: dcr as [row, column, channel] of a block, and crd as "
            "[channel, row, column], like PyTorch's pixel_shuffle.")
      .output("result", "The same elements, in the same data format.")
      .helper(helpers::copy);
  allow_any_dtype(types);
}

bool channels_are_last(const OpArguments& op) {
  return op.attr<DataFormat>("data_format") == DataFormat::channels_last;
}

void shape_depth(ShapeContext& op, bool to_space) {
  Shape shape = op.input("x").shape;
  const auto block = op.attr<int64_t>("block_size");
  REQUIRE_TRUE(shape.size() == 4, "x must have rank 4, got the shape {}", shape);
  REQUIRE_TRUE(block >= 1, "block_size must be positive, got {}", block);
  for (int axis = 1; axis < 4; ++axis) {
    const bool is_depth = axis == (channels_are_last(op) ? 3 : 1);
    const int64_t factor = is_depth ? checked_multiply(block, block) : block;
    if (is_depth == to_space) {
      REQUIRE_TRUE(shape[axis] % factor == 0, "axis {} of the shape {} is not a multiple of {}",
                   axis, op.input("x").shape, factor);
      shape[axis] /= factor;
    } else {
      shape[axis] = checked_multiply(shape[axis], factor);
    }
  }
  op.set_output("result", op.input("x").dtype, shape);
}

/// Views of both as [batch, block row, row, block column, column, channel]. Cutting an axis in
/// parts never copies.
std::array<Tensor, 2> depth_views(const OpArguments& op, Tensor deep, Tensor wide) {
  if (!channels_are_last(op)) {
    deep = deep.permute({0, 2, 3, 1});
    wide = wide.permute({0, 2, 3, 1});
  }
  const auto block = op.attr<int64_t>("block_size");
  const Shape pixels = sizes_between(deep.shape(), 0, 3);
  const int64_t channels = wide.dim(3);
  return {op.attr<DepthOrder>("order") == DepthOrder::dcr
              ? deep.reshape(joined(pixels, {block, block, channels})).permute({0, 1, 3, 2, 4, 5})
              : deep.reshape(joined(pixels, {channels, block, block})).permute({0, 1, 4, 2, 5, 3}),
          wide.reshape({pixels[0], pixels[1], block, pixels[2], block, channels})};
}

/// The blocks and edges of space_to_batch and batch_to_space.
struct BatchBlocks {
  Shape block;
  /// Over all axes of x.
  Padding edges;

  /// `sign` is 1 to pad by the attribute `edges_name`, and -1 to crop.
  BatchBlocks(const OpArguments& op, std::string_view edges_name, int64_t sign)
      : block(op.attr<IntList>("block_shape")) {
    const auto& given = op.attr<Padding>(edges_name);
    const TensorSpec& x = op.input("x");
    if (block.size() == 1) block = Shape::filled(given.rank(), block[0]);
    REQUIRE_TRUE(block.size() == given.rank() && block.size() < x.rank(),
                 "block_shape {} and {} {} must describe the same axes of {}, after its first",
                 block, edges_name, given, x.shape);
    REQUIRE_TRUE(element_count(block) > 0, "block_shape must be positive, got {}", block);
    std::vector<PaddingDimension> dimensions(x.rank());
    for (int i = 0; i < given.rank(); ++i) {
      REQUIRE_TRUE(given[i].low >= 0 && given[i].high >= 0 && given[i].interior == 0,
                   "{} must have edges only, none negative; got {}", edges_name, given);
      dimensions[i + 1] = {sign * given[i].low, sign * given[i].high};
    }
    edges = Padding(std::move(dimensions));
  }

  Shape space_shape(Shape batched) const {
    const int64_t places = element_count(block);
    REQUIRE_TRUE(batched[0] % places == 0, "the batch of {} is not a multiple of {}", batched,
                 places);
    batched[0] /= places;
    for (int i = 0; i < block.size(); ++i)
      batched[i + 1] = checked_multiply(batched[i + 1], block[i]);
    return batched;
  }

  /// Views of both as [batch, block, place, block, place, ..., the other axes].
  std::array<Tensor, 2> views(const Tensor& batched, const Tensor& space) const {
    const int count = block.size();
    Shape cut = joined(block, batched.shape());
    cut[count] = space.dim(0);
    Shape axes{count};
    for (int i = 0; i < count; ++i) axes = joined(axes, {count + 1 + i, i});
    while (axes.size() < cut.size()) axes.push_back(axes.size());
    const Tensor interleaved = batched.reshape(cut).permute(axes);
    return {interleaved, space.reshape(interleaved.shape())};
  }
};

}  // namespace

DECLARE_OP(depth_to_space).doc("Spreads the channels of each pixel over a block of pixels.");

DECLARE_TYPES(depth_to_space) {
  declare_depth(types);
}

DECLARE_SHAPE_FN(depth_to_space) {
  shape_depth(op, true);
}

OP_IMPL(depth_to_space) {
  const auto [deep, wide] = depth_views(op, op.input("x"), op.output("result"));
  wide.copy_from(deep, op.launch());
}

DECLARE_OP(space_to_depth).doc("Folds each block of pixels into the channels of one pixel.");

DECLARE_TYPES(space_to_depth) {
  declare_depth(types);
}

DECLARE_SHAPE_FN(space_to_depth) {
  shape_depth(op, false);
}

OP_IMPL(space_to_depth) {
  const auto [deep, wide] = depth_views(op, op.output("result"), op.input("x"));
  deep.copy_from(wide, op.launch());
}

DECLARE_OP(space_to_batch)
    .alias("space_to_batch_nd")
    .family("shape")
    .doc("Pads with zeros, and makes an image of the pixels at each place within the blocks.")
    .input("x", "[batch, spatial..., others...].")
    .required_attr<IntList>("block_shape",
                            "A block's size along each spatial axis, or one for all.")
    .required_attr<Padding>("padding", "The edges of each spatial axis; as a tensor, [axes, 2].")
    .attribute_input("block_shape")
    .attribute_input("padding")
    .output("result", "[places * batch, blocks..., others...].")
    .composed_of({"pad"});

DECLARE_TYPES(space_to_batch) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(space_to_batch) {
  const BatchBlocks blocks(op, "padding", 1);
  const Shape padded = blocks.edges.output_shape(op.input("x").shape);
  Shape shape = padded;
  shape[0] = checked_multiply(shape[0], element_count(blocks.block));
  for (int i = 0; i < blocks.block.size(); ++i) {
    REQUIRE_TRUE(shape[i + 1] % blocks.block[i] == 0,
                 "blocks of {} do not tile the padded shape {}", blocks.block, padded);
    shape[i + 1] /= blocks.block[i];
  }
  op.set_output("result", op.input("x").dtype, shape);
}

OP_IMPL(space_to_batch) {
  const BatchBlocks blocks(op, "padding", 1);
  Tensor padded = op.input("x");
  if (padded.size() != op.output("result").size()) {
    padded = call("pad", {padded}, {{"padding", blocks.edges}}, op.launch())[0];
  }
  const auto [batched, space] = blocks.views(op.output("result"), padded);
  batched.copy_from(space, op.launch());
}

DECLARE_OP(batch_to_space)
    .alias("batch_to_space_nd")
    .family("shape")
    .doc("Undoes space_to_batch: interleaves the images of a batch, and crops.")
    .input("x", "[places * batch, blocks..., others...].")
    .required_attr<IntList>("block_shape",
                            "A block's size along each spatial axis, or one for all.")
    .required_attr<Padding>("crops", "What to cut from each spatial axis; as a tensor, [axes, 2].")
    .attribute_input("block_shape")
    .attribute_input("crops")
    .output("result", "[batch, spatial..., others...].")
    .composed_of({"pad"});

DECLARE_TYPES(batch_to_space) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(batch_to_space) {
  const TensorSpec& x = op.input("x");
  const BatchBlocks blocks(op, "crops", -1);
  op.set_output("result", x.dtype, blocks.edges.output_shape(blocks.space_shape(x.shape)));
}

OP_IMPL(batch_to_space) {
  const Tensor& x = op.input("x");
  const Tensor& result = op.output("result");
  const BatchBlocks blocks(op, "crops", -1);
  const bool crops = x.size() != result.size();
  const Tensor whole =
      crops ? Tensor::empty(x.dtype(), blocks.space_shape(x.shape()), x.device()) : result;
  const auto [batched, space] = blocks.views(x, whole);
  space.copy_from(batched, op.launch());
  if (crops) call("pad", {whole}, {{"padding", blocks.edges}}, op.launch(), {result});
}

}  // namespace ndops
