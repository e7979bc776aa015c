// Ops that make, measure, reshape, join and cut tensors.

#include <algorithm>

#include "formats/samediff/node.h"

namespace ndops::samediff {
namespace {

// An order of elements is the letter c or f, negated where it shares a list with sizes.
constexpr int64_t kRowMajor = 'c';
constexpr int64_t kColumnMajor = 'f';

/// The integer arguments, after the order if they begin with one.
IntList without_order(const Node& node) {
  const int64_t first = node.int_arg(0, 0);
  if (first == -kColumnMajor) unsupported("column-major order is not supported");
  return node.int_args(first == -kRowMajor ? 1 : 0);
}

void reshape(Node& node) {
  const IntList sizes = without_order(node);
  if (node.input_count() == 1) return node.emit("reshape", {node.input(0), node.integers(sizes)});
  if (sizes == IntList{kColumnMajor}) unsupported("column-major order is not supported");
  node.emit("reshape", {node.input(0), node.input(1)});
}

void flatten(Node& node) {
  node.emit("flatten", node.inputs(),
            {{"column_major", node.int_arg(0, kRowMajor) == kColumnMajor}});
}

void reduction_shape(Node& node) {
  if (node.bool_arg(1)) unsupported("its old format is not supported");
  node.emit("evaluate_reduction_shape", node.inputs(), {{"keep_dims", node.bool_arg(0)}});
}

void expand_dims(Node& node) {
  const bool has_argument = !node.operation().integers.empty();
  node.emit("expand_dims",
            {node.input(0), has_argument ? node.integer(node.int_arg(0)) : node.input(1)});
}

void concat(Node& node) {
  Values parts = node.inputs();
  int64_t axis = node.int_arg(0, 0);
  if (node.bool_arg(0)) {
    axis = node.required_integer(node.input(node.input_count() - 1), "the axis");
    parts.pop_back();
  }
  node.emit("concat", parts, {{"axis", axis}});
}

/// TensorFlow's nodes have the axis as their first input, and others as their second.
void emit_split(Node& node) {
  const int64_t count = node.int_arg(0);
  REQUIRE_TRUE(count == std::ssize(node.operation().output_names), "it has {} outputs, not {}",
               node.operation().output_names.size(), count);
  const int data = node.input_count() > 1 && node.known_rank(node.input(0)) == 0 ? 1 : 0;
  node.emit("split", {node.input(data), Value(), node.input_or_int_arg(data == 1 ? 0 : 1, 1, 0)},
            {{"count", count}}, static_cast<int>(count));
}

void slice(Node& node) {
  if (node.input_count() > 1) return node.emit("slice", node.inputs());
  const int rank = std::ssize(node.operation().integers) / 2;
  node.emit("slice", {node.input(0)},
            {{"begin", node.int_args(0, rank)}, {"size", node.int_args(rank)}});
}

void strided_slice(Node& node) {
  constexpr int kMasks = 5;
  const int count = std::ssize(node.int_args(kMasks)) / 3;
  Values inputs{node.input(0)};
  for (int k = 0; k < 3; ++k) {
    inputs.push_back(count > 0 ? node.integers(node.int_args(kMasks + k * count, count))
                               : node.optional_input(k + 1));
  }
  node.emit("masked_slice", inputs,
            {{"begin_mask", node.int_arg(0)},
             {"ellipsis_mask", node.int_arg(1)},
             {"end_mask", node.int_arg(2)},
             {"new_axis_mask", node.int_arg(3)},
             {"shrink_axis_mask", node.int_arg(4)}});
}

void repeat(Node& node) {
  IntList repeats = node.int_args();
  REQUIRE_TRUE(repeats.size() >= 2, "it needs its repeats and an axis");
  const int64_t axis = repeats.back();
  repeats.pop_back();
  node.emit("repeat", {node.input(0)}, {{"repeats", repeats}, {"axis", axis}});
}

/// Without axes, it reverses them all.
void reverse(Node& node) {
  const Value x = node.input(0);
  const Value axes = node.input_or_int_args(1);
  if (node.known_integers(axes) != IntList{}) return node.emit("reverse", {x, axes});
  node.emit("reverse", {x, node.op("range", {node.integer(0), node.op("rank", {x})})});
}

/// As an argument, one shift serves all the axes.
void roll(Node& node) {
  if (node.input_count() > 1) return node.emit("roll", node.inputs());
  const IntList axes = node.int_args(1);
  node.emit(
      "roll", {node.input(0)},
      {{"shifts", IntList(std::max<size_t>(axes.size(), 1), node.int_arg(0))}, {"axes", axes}});
}

void shapes_of(Node& node) {
  Values shapes;
  for (const Value input : node.inputs()) shapes.push_back(node.op("shape_of", {input}));
  node.set_outputs(shapes);
}

/// One number of the dtype, from an input, a float argument or an integer one.
Value number(const Node& node, int input, int argument, DType dtype) {
  if (input < node.input_count()) return node.cast(node.input(input), dtype);
  if (node.operation().floats.empty())
    return node.cast(node.integer(node.int_arg(argument)), dtype);
  return node.scalar(node.float_arg(argument), dtype);
}

void fill(Node& node) {
  const DType given = node.input_count() > 1 ? node.dtype(node.input(1)) : DType::float32;
  const Value value =
      node.op("reshape", {number(node, 1, 0, node.output_dtype(given))}, {{"shape", IntList{}}});
  node.emit("broadcast_to", {value, node.input(0)});
}

void fill_as(Node& node) {
  const Value x = node.input(0);
  node.emit("broadcast_to", {number(node, 1, 0, node.dtype(x)), node.op("shape_of", {x})});
}

/// The limit alone, or the start, the limit and perhaps the step.
void range(Node& node) {
  const Operation& operation = node.operation();
  const bool has_floats = !operation.floats.empty();
  const int count = node.input_count() > 0 ? node.input_count()
                                           : std::ssize(operation.floats) +
                                                 (has_floats ? 0 : std::ssize(operation.integers));
  DType dtype = has_floats ? DType::float64 : DType::int64;
  for (const Value input : node.inputs()) dtype = promote(dtype, node.dtype(input));
  Values bounds;
  if (count == 1) bounds.push_back(node.scalar(0, dtype));
  for (int k = 0; k < count; ++k) {
    bounds.push_back(node.op("reshape", {number(node, k, k, dtype)}, {{"shape", IntList{}}}));
  }
  node.emit("range", bounds);
}

void lin_space(Node& node) {
  const Value start = number(node, 0, 0, DType::float64);
  node.emit("lin_space", {start, number(node, 1, 1, DType::float64), node.input_or_int_arg(2, 0)},
            {{"dtype", node.output_dtype(DType::float32)}});
}

void eye(Node& node) {
  IntList sizes = without_order(node);
  for (int k = 0; k < node.input_count(); ++k) {
    if (k == 0) sizes.clear();
    for (const int64_t size : node.required_integers(node.input(k), "a size"))
      sizes.push_back(size);
  }
  REQUIRE_TRUE(!sizes.empty(), "it needs its number of rows");
  if (sizes.size() == 1) sizes.push_back(sizes[0]);
  node.emit("eye", {},
            {{"rows", sizes[0]},
             {"columns", sizes[1]},
             {"batch_shape", IntList(sizes.begin() + 2, sizes.end())}});
}

void pad(Node& node) {
  const int64_t mode = node.int_arg(0, 0);
  const Value x = node.input(0);
  if (mode == 1 || mode == 2) {
    return node.emit("mirror_pad", {x, node.input(1)}, {{"symmetric", mode == 2}});
  }
  if (mode != 0) unsupported("the mode {} is not supported", mode);
  const Value value = node.input_count() > 2 ? node.cast(node.input(2), node.dtype(x))
                                             : node.scalar_like(node.float_arg(0, 0), x);
  node.emit("pad", {x, value, node.input(1)});
}

/// One block size serves both spatial axes.
Rules::Rule square_blocks(std::string_view op) {
  return [op](Node& node) {
    node.emit(op, {node.input(0), node.integers(IntList(2, node.int_arg(0))), node.input(1)});
  };
}

Rules::Rule channel_blocks(std::string_view op) {
  return [op](Node& node) {
    node.emit(op, {node.input(0)},
              {{"block_size", node.int_arg(0)},
               {"data_format", node.int_arg(1) == 1 ? "channels_last" : "channels_first"}});
  };
}

const Rules::Registration kShapeRules{
    {"batch_to_space", square_blocks("batch_to_space")},
    {"batch_to_space_nd", direct("batch_to_space")},
    {"broadcast_dynamic_shape", direct("broadcast_dynamic_shape")},
    {"broadcast_to", direct("broadcast_to")},
    {"concat", concat},
    {"create", direct("fill")},
    {"depth_to_space", channel_blocks("depth_to_space")},
    {"evaluate_reduction_shape", reduction_shape},
    {"expand_dims", expand_dims},
    {"eye", eye},
    {"fill", fill},
    {"fill_as", fill_as},
    {"flatten", flatten},
    {"flatten_2d", direct("flatten_2d", {"axis"})},
    {"lin_space", lin_space},
    {"meshgrid", direct("meshgrid", {"cartesian"})},
    {"mirror_pad", direct("mirror_pad", {"symmetric"})},
    {"ones_as", direct("ones_as")},
    {"order", direct("identity")},
    {"pad", pad},
    {"parallel_stack", direct("stack")},
    {"permute", direct("permute", {"axes..."})},
    {"range", range},
    {"rank", direct("rank")},
    {"repeat", repeat},
    {"reshape", reshape},
    {"reshapeas", direct("reshape_as")},
    {"reverse", reverse},
    {"reverse_sequence", direct("reverse_sequence", {"sequence_axis batch_axis"})},
    {"roll", roll},
    {"shape_of", direct("shape_of")},
    {"shapes_of", shapes_of},
    {"size", direct("size")},
    {"size_at", direct("size_at", {"axis"})},
    {"slice", slice},
    {"space_to_batch", square_blocks("space_to_batch")},
    {"space_to_batch_nd", direct("space_to_batch")},
    {"space_to_depth", channel_blocks("space_to_depth")},
    {"split", emit_split},
    {"split_v", direct("split", {"axis"})},
    {"squeeze", direct("squeeze", {"axes..."})},
    {"stack", direct("stack", {"axis"})},
    {"strided_slice", strided_slice},
    {"tear", direct("tear", {"axes..."})},
    {"tile", direct("tile", {"repeats..."})},
    {"tile_to_shape", direct("broadcast_to", {"shape..."})},
    {"transpose", direct("permute", {"axes..."})},
    {"tri", direct("tri", {"rows columns diagonal"})},
    {"unstack", direct("unstack", {"axis"})},
    {"zeros_as", direct("zeros_as")},
};

}  // namespace
}  // namespace ndops::samediff
