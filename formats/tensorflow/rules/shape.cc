// Ops that measure, view, join, pad and rearrange tensors.

#include <limits>

#include "formats/import/padding.h"
#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

/// Measures each input.
Rules::Rule measure(const char* op) {
  return [op](Node& node) {
    Values results;
    for (const Value x : node.inputs()) {
      results.push_back(node.op(op, {x}, {{"dtype", node.attr<DType>("out_type", DType::int32)}}));
    }
    node.set_outputs(results);
  };
}

void broadcast_args(Node& node) {
  node.emit("broadcast_dynamic_shape", node.inputs(), {{"dtype", node.dtype(node.input(0))}});
}

void expand_dims(Node& node) {
  const Value axis = node.input(1);
  const bool is_list = node.known_rank(axis).value_or(0) <= 1;
  node.emit("expand_dims",
            {node.input(0), is_list ? axis : node.op("reshape", {axis}, {{"shape", 1}})});
}

void squeeze(Node& node) {
  node.emit("squeeze", node.inputs(), {{"axes", node.attr<IntList>("squeeze_dims", {})}});
}

/// `axis_input` is 0 or -1, and the tensors are the other inputs.
Rules::Rule concat(int axis_input) {
  return [axis_input](Node& node) {
    const int64_t axis = node.required_integer(node.input(axis_input), "the axis");
    node.emit("concat", node.inputs(axis_input + 1, node.input_count() - 1), {{"axis", axis}});
  };
}

void pack(Node& node) {
  node.emit("stack", node.inputs(), {{"axis", node.attr<int64_t>("axis", 0)}});
}

int part_count(const Node& node, std::string_view name) {
  const auto count = node.attr<int64_t>(name);
  REQUIRE_TRUE(count >= 0 && count <= std::numeric_limits<int>::max(), "{} is {}", name, count);
  return static_cast<int>(count);
}

void unpack(Node& node) {
  node.emit("unstack", node.inputs(), {{"axis", node.attr<int64_t>("axis", 0)}},
            part_count(node, "num"));
}

void emit_split(Node& node) {
  const int count = part_count(node, "num_split");
  node.emit("split", {node.input(1), Value(), node.input(0)}, {{"count", count}}, count);
}

void split_v(Node& node) {
  const int count = part_count(node, "num_split");
  node.emit("split", node.inputs(), {{"count", count}}, count);
}

void dynamic_partition(Node& node) {
  const int count = part_count(node, "num_partitions");
  node.emit("dynamic_partition", node.inputs(), {{"count", count}}, count);
}

/// Slices x by the node's inputs 1 to 3. Constant ranges that keep the rank are a strided_slice.
Value sliced(const Node& node, Value x) {
  const auto mask = [&](const char* name) { return node.attr<int64_t>(name, 0); };
  std::optional<IntList> begin = node.known_integers(node.input(1));
  std::optional<IntList> end = node.known_integers(node.input(2));
  const std::optional<IntList> steps = node.known_integers(node.input(3));
  const bool is_plain =
      (mask("ellipsis_mask") | mask("new_axis_mask") | mask("shrink_axis_mask")) == 0;
  if (is_plain && begin && end && steps && begin->size() == steps->size() &&
      end->size() == steps->size() && std::ssize(*steps) <= kMaxRank) {
    constexpr int64_t kFar = std::numeric_limits<int64_t>::max();
    for (size_t i = 0; i < steps->size(); ++i) {
      const bool forwards = (*steps)[i] > 0;
      if (((mask("begin_mask") >> i) & 1) != 0) (*begin)[i] = forwards ? 0 : -1;
      if (((mask("end_mask") >> i) & 1) != 0) (*end)[i] = forwards ? kFar : -kFar;
    }
    return node.op("strided_slice", {x}, {{"begin", *begin}, {"end", *end}, {"steps", *steps}});
  }
  Attributes masks;
  for (const char* name :
       {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"}) {
    masks.push_back({name, mask(name)});
  }
  return node.op("masked_slice", {x, node.input(1), node.input(2), node.input(3)}, masks);
}

void strided_slice(Node& node) {
  node.set_output(sliced(node, node.input(0)));
}

/// Slices the elements' positions, and scatters to those.
void strided_slice_update(Node& node) {
  const Value x = node.input(0);
  const Value positions = node.op("range", {node.integer(0), node.op("size", {x})});
  const Value updated = node.op(
      "scatter_update", {node.op("reshape", {x}, {{"shape", -1}}),
                         sliced(node, node.op("reshape_as", {positions, x})), node.input(4)});
  node.emit("reshape_as", {updated, x});
}

void pad(Node& node) {
  const Value fill = node.input_count() > 2 ? node.input(2) : Value();
  node.set_output(importer::emit_pad(node, node.input(0), node.input(1), fill, "constant"));
}

void mirror_pad(Node& node) {
  const auto mode = node.attr<std::string>("mode");
  REQUIRE_TRUE(mode == "REFLECT" || mode == "SYMMETRIC",
               "mode must be REFLECT or SYMMETRIC, got '{}'", mode);
  node.set_output(importer::emit_pad(node, node.input(0), node.input(1), Value(),
                                     mode == "REFLECT" ? "reflect" : "symmetric"));
}

/// The first version marks the axes with a bool for each.
void reverse(Node& node) {
  const Value axes = node.op("reshape", {node.op("nonzero", {node.input(1)})}, {{"shape", -1}});
  node.emit("reverse", {node.input(0), axes});
}

void reverse_sequence(Node& node) {
  node.emit("reverse_sequence", node.inputs(),
            {{"sequence_axis", node.attr<int64_t>("seq_dim")},
             {"batch_axis", node.attr<int64_t>("batch_dim", 0)}});
}

Rules::Rule depth_blocks(const char* op) {
  return [op](Node& node) {
    node.emit(op, node.inputs(),
              {{"block_size", node.attr<int64_t>("block_size")},
               {"data_format", node.is_channels_first() ? "channels_first" : "channels_last"}});
  };
}

Rules::Rule square_batch_blocks(const char* op) {
  return [op](Node& node) {
    node.emit(op, {node.input(0), Value(), node.input(1)},
              {{"block_shape", node.attr<int64_t>("block_size")}});
  };
}

const Rules::Registration kShapeRules{
    {"BatchToSpace", square_batch_blocks("batch_to_space")},
    {"BatchToSpaceND", direct("batch_to_space")},
    {"BroadcastArgs", broadcast_args},
    {"BroadcastTo", direct("broadcast_to")},
    {"Concat", concat(0)},
    {"ConcatV2", concat(-1)},
    {"ConjugateTranspose", direct("permute")},
    {"DepthToSpace", depth_blocks("depth_to_space")},
    {"DynamicPartition", dynamic_partition},
    {"ExpandDims", expand_dims},
    {"MirrorPad", mirror_pad},
    {"Pack", pack},
    {"Pad", pad},
    {"PadV2", pad},
    {"ParallelConcat", direct("concat")},
    {"Rank", measure("rank")},
    {"Reshape", direct("reshape")},
    {"Reverse", reverse},
    {"ReverseSequence", reverse_sequence},
    {"ReverseV2", direct("reverse")},
    {"Roll", direct("roll")},
    {"Shape", measure("shape_of")},
    {"ShapeN", measure("shape_of")},
    {"Size", measure("size")},
    {"Slice", direct("slice")},
    {"SpaceToBatch", square_batch_blocks("space_to_batch")},
    {"SpaceToBatchND", direct("space_to_batch")},
    {"SpaceToDepth", depth_blocks("space_to_depth")},
    {"Split", emit_split},
    {"SplitV", split_v},
    {"Squeeze", squeeze},
    {"StridedSlice", strided_slice},
    {"TensorStridedSliceUpdate", strided_slice_update},
    {"Tile", direct("tile")},
    {"Transpose", direct("permute")},
    {"Unpack", unpack},
};

}  // namespace
}  // namespace ndops::tensorflow
