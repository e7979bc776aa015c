#include <algorithm>
#include <array>

#include "core/slots/elementwise.h"
#include "ops/staging.h"
#include "ops/window/regions.h"

namespace ndops {

enum class PadMode : uint8_t { constant, reflect, symmetric, edge, wrap };

template <>
struct Choices<PadMode> {
  static constexpr std::string_view kName = "PadMode";
  static constexpr std::array kValues{"constant", "reflect", "symmetric", "edge", "wrap"};
};

namespace {

/// The elements of x that are not cropped, and their places in the result.
struct Kept {
  Region source{0};
  Region target{0};
};

Kept kept_elements(const Padding& padding, const Shape& input, const Shape& output) {
  Kept kept;
  for (int axis = 0; axis < padding.rank(); ++axis) {
    const Meeting meeting =
        meet(input[axis], output[axis], padding[axis].low, padding[axis].interior + 1);
    kept.source.axes.push_back(meeting.sparse);
    kept.target.axes.push_back(meeting.dense);
  }
  return kept;
}

/// Continues the first `size` elements along `axis` to its end.
void extend(const LaunchContext& context, const Tensor& line, int axis, int64_t size,
            PadMode mode) {
  int64_t filled = size;
  const auto missing = [&] { return line.dim(axis) - filled; };
  // The slot itself, as copy_from() would take interleaved views for overlapping ones.
  const auto append = [&](const Tensor& source, int64_t count) {
    const Tensor target = line.slice(axis, filled, count);
    if (count > 0) helpers::copy(context, source.broadcast_to(target.shape()), target);
    filled += count;
  };
  if (mode == PadMode::edge || size == 1) return append(line.slice(axis, size - 1, 1), missing());
  if (mode != PadMode::wrap) {
    const int64_t mirrored = mode == PadMode::reflect ? size - 1 : size;
    const int64_t count = std::min(mirrored, missing());
    append(line.slice(axis, mirrored - 1, count, -1), count);
  }
  // From here on the line repeats itself, so each copy can double it.
  const int64_t period = mode == PadMode::reflect ? filled - 1 : filled;
  while (missing() > 0) {
    const int64_t count = std::min(filled - filled % period, missing());
    append(line.slice(axis, filled % period, count), count);
  }
}

/// Fills `result` around `kept`, one axis at a time, so that the corners come from the edges.
void extend_all_axes(const LaunchContext& context, const Tensor& result, Region kept,
                     PadMode mode) {
  for (int axis = result.rank() - 1; axis >= 0; --axis) {
    const auto [start, count, step] = kept.axes[axis];
    kept.axes[axis] = {0, result.dim(axis), 1};
    const Tensor lines = kept.of(result);
    extend(context, lines.slice(axis, start, result.dim(axis) - start), axis, count, mode);
    extend(context, lines.slice(axis, start + count - 1, start + count, -1), axis, count, mode);
  }
}

}  // namespace

DECLARE_OP(pad)
    .family("shape")
    .doc(
        "Adds elements around a tensor and between its elements, or crops it.\n\n"
        "Beside 1 2 3, two more elements are 2 1 with reflect, 3 2 with symmetric, 3 3 with edge "
        "and 1 2 with wrap. These modes continue what is left after cropping, for any distance, "
        "and take no interior padding.")
    .input("x", "The values.")
    .optional_input("fill",
                    "One element to use in place of value: a string, or any 64-bit integer.")
    .required_attr<Padding>("padding",
                            "The amounts for each axis; as a tensor, [rank, 2] with the low and "
                            "high edges. A negative edge crops.")
    .attr("mode", PadMode::constant, "Where the new elements come from.")
    .attr("value", 0.0, "The constant. For strings, 0 means the empty one.")
    .attribute_input("padding")
    .output("result", "The padded tensor.")
    .helper(helpers::copy);

DECLARE_TYPES(pad) {
  types.allow("x", kAllDTypes).same("fill", "x").same("result", "x");
}

DECLARE_SHAPE_FN(pad) {
  const TensorSpec& x = op.input("x");
  const auto& padding = op.attr<Padding>("padding");
  const Shape shape = padding.output_shape(x.shape);
  require_holds_attr(op, "value", x.dtype);
  if (op.has_input("fill")) {
    const Shape& fill = op.input("fill").shape;
    REQUIRE_TRUE(element_count(fill) == 1, "fill must hold one element, got the shape {}", fill);
    REQUIRE_TRUE(op.attr<double>("value") == 0, "give value or fill, not both");
  }
  if (op.attr<PadMode>("mode") != PadMode::constant) {
    const auto& mode = op.attr<std::string>("mode");
    REQUIRE_TRUE(!padding.has_interior(), "mode {} takes no interior padding, got {}", mode,
                 padding);
    REQUIRE_TRUE(
        element_count(shape) == 0 || !kept_elements(padding, x.shape, shape).source.empty(),
        "mode {} needs elements to continue, but the padding {} leaves none of {}", mode, padding,
        x.shape);
  }
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(pad) {
  const Tensor& x = op.input("x");
  const Tensor& result = op.output("result");
  const auto mode = op.attr<PadMode>("mode");
  const Kept kept = kept_elements(op.attr<Padding>("padding"), x.shape(), result.shape());
  if (mode == PadMode::constant) {
    fill_outside(op.launch(), result, kept.target,
                 op.has_input("fill") ? op.input("fill").reshape({})
                                      : scalar_of(x.dtype(), op.attr<double>("value")));
  }
  kept.target.of(result).copy_from(kept.source.of(x), op.launch());
  if (mode != PadMode::constant) extend_all_axes(op.launch(), result, kept.target, mode);
}

DECLARE_OP(mirror_pad)
    .family("shape")
    .doc("Pads a tensor with its mirror image, as pad's modes reflect and symmetric do.")
    .input("x", "The values.")
    .required_attr<Padding>("padding", "The amounts for each axis; as a tensor, [rank, 2].")
    .attr("symmetric", false, "Whether the element at the edge is repeated.")
    .attribute_input("padding")
    .output("result", "The padded tensor.")
    .composed_of({"pad"});

DECLARE_TYPES(mirror_pad) {
  types.allow("x", kAllDTypes).same("result", "x");
}

DECLARE_SHAPE_FN(mirror_pad) {
  const TensorSpec& x = op.input("x");
  op.set_output("result", x.dtype, op.attr<Padding>("padding").output_shape(x.shape));
}

OP_IMPL(mirror_pad) {
  const std::string mode = op.attr<bool>("symmetric") ? "symmetric" : "reflect";
  call("pad", {op.input("x")}, {{"padding", op.attr<Padding>("padding")}, {"mode", mode}},
       op.launch(), {op.output("result")});
}

}  // namespace ndops
