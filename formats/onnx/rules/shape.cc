// Ops that measure, view, join, pad and rearrange tensors.

#include "formats/import/padding.h"
#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

void shape(Node& node) {
  node.set_output(
      node.op("shape_of", {node.input(0)},
              {{"begin", node.int_attr("start", 0)}, {"end", node.int_attr("end", kMaxRank)}}));
}

void reshape(Node& node) {
  node.ignore_attr("consumed_inputs");
  node.set_output(node.op("reshape", {node.input(0), node.input_or_attr(1, "shape")},
                          {{"copy_zeros", !node.bool_attr("allowzero", false)}}));
}

void flatten(Node& node) {
  node.set_output(node.op("flatten_2d", {node.input(0)}, {{"axis", node.int_attr("axis", 1)}}));
}

Rules::Rule with_axes(const char* op) {
  return [op](Node& node) {
    node.set_output(node.op(op, {node.input(0), node.input_or_attr(1, "axes")}));
  };
}

void transpose(Node& node) {
  node.set_output(node.op("permute", {node.input(0)}, {{"axes", node.ints_attr("perm", {})}}));
}

void concat(Node& node) {
  const int64_t axis = node.opset() < 4 ? node.int_attr("axis", 1) : node.int_attr("axis");
  node.set_output(node.op("concat", node.inputs(), {{"axis", axis}}));
}

void emit_split(Node& node) {
  const int count = node.output_count();
  const bool uneven = node.has_attr("num_outputs");
  REQUIRE_TRUE(node.int_attr("num_outputs", count) == count,
               "num_outputs is {}, but the node has {} outputs", node.int_attr("num_outputs"),
               count);
  node.set_outputs(
      node.ops("split", {node.input(0), node.input_or_attr(1, "split")},
               {{"axis", node.int_attr("axis", 0)}, {"count", count}, {"uneven", uneven}}, count));
}

void slice(Node& node) {
  node.set_output(node.op("strided_slice", {node.input(0), node.input_or_attr(1, "starts"),
                                            node.input_or_attr(2, "ends"), node.optional_input(4),
                                            node.input_or_attr(3, "axes")}));
}

/// The [rank, 2] edges of x, from those of the listed axes, or of all if `axes` is left out.
Value edges_of_all_axes(const Node& node, Value x, Value edges, Value axes) {
  if (!axes.defined()) return edges;
  const std::optional<int> rank = node.known_rank(x);
  const Value shape =
      node.op("stack", {rank ? node.integer(*rank) : node.op("rank", {x}), node.integer(2)});
  return node.op("scatter_update",
                 {node.op("fill", {shape}, {{"dtype", DType::int64}}), axes, edges});
}

void pad(Node& node) {
  const Value x = node.input(0);
  const Value pads = node.input_or_attr(1, node.opset() < 2 ? "paddings" : "pads");
  REQUIRE_TRUE(pads.defined(), "pads is missing");
  // ONNX lists all low edges, and then all high ones.
  const Value edges = node.op("permute", {node.op("reshape", {pads}, {{"shape", IntList{2, -1}}})});
  const Value fill = node.has_attr("value") ? node.scalar_like(node.float_attr("value"), x)
                                            : node.optional_input(2);
  const std::string mode = node.choice_attr(
      "mode", "constant",
      {{"constant", "constant"}, {"reflect", "reflect"}, {"edge", "edge"}, {"wrap", "wrap"}});
  node.set_output(importer::emit_pad(
      node, x, edges_of_all_axes(node, x, edges, node.optional_input(3)), fill, mode));
}

void center_crop_pad(Node& node) {
  const Value x = node.input(0);
  const Value axes = node.has_attr("axes") ? node.integers(node.ints_attr("axes")) : Value();
  Value sizes = node.op("shape_of", {x});
  if (axes.defined()) sizes = node.op("gather", {sizes, axes});
  const Value growth = node.op("subtract", {node.cast(node.input(1), DType::int64), sizes});
  // Division truncates, so an odd element is added or cropped at the high end.
  const Value low = node.op("divide", {growth, node.integer(2)});
  const Value edges = node.op("stack", {low, node.op("subtract", {growth, low})}, {{"axis", 1}});
  node.set_output(node.op("pad", {x, Value(), edges_of_all_axes(node, x, edges, axes)}));
}

Rules::Rule with_blocks(const char* op) {
  return [op](Node& node) {
    node.set_output(
        node.op(op, {node.input(0)},
                {{"block_size", node.int_attr("blocksize")},
                 {"data_format", "channels_first"},
                 {"order", node.choice_attr("mode", "DCR", {{"DCR", "dcr"}, {"CRD", "crd"}})}}));
  };
}

void reverse_sequence(Node& node) {
  node.set_output(node.op("reverse_sequence", node.inputs(),
                          {{"sequence_axis", node.int_attr("time_axis", 0)},
                           {"batch_axis", node.int_attr("batch_axis", 1)}}));
}

/// ONNX's columns are [batch, channels * kernel..., positions], with all but the batch flattened.
void col2im(Node& node) {
  const Value size = node.input(1);
  const Value kernel = node.input(2);
  const IntList strides = node.ints_attr("strides", {1});
  const IntList dilations = node.ints_attr("dilations", {1});
  const IntList pads = node.ints_attr("pads", {0, 0});
  REQUIRE_TRUE(pads.size() % 2 == 0, "pads must have two entries an axis, got {}", pads.size());
  const Values edges = node.ops("split", {node.integers(pads)}, {{"count", 2}}, 2);

  const Value one = node.integer(1);
  const Value padded = node.op("add", {size, node.op("add", edges)});
  const Value reach =
      node.op("multiply", {node.op("subtract", {kernel, one}), node.integers(dilations)});
  const Value last_start = node.op("subtract", {node.op("subtract", {padded, reach}), one});
  const Value positions =
      node.op("add", {node.op("divide", {last_start, node.integers(strides)}), one});
  const Value shape = node.op("concat", {node.integers({0, -1}), kernel, positions});
  const Value columns = node.op("reshape", {node.input(0), shape}, {{"copy_zeros", true}});
  node.set_output(node.op("col2im", {columns, size},
                          {{"strides", strides},
                           {"dilations", dilations},
                           {"padding", node.has_attr("pads") ? pads : IntList{0}}}));
}

const Rules::Registration kShapeRules{
    {"CenterCropPad", center_crop_pad},
    {"Col2Im", col2im},
    {"Concat", concat},
    {"DepthToSpace", with_blocks("depth_to_space")},
    {"Expand", same_inputs("broadcast_to", {{"two_way", true}})},
    {"Flatten", flatten},
    {"Pad", pad},
    {"Reshape", reshape},
    {"ReverseSequence", reverse_sequence},
    {"Shape", shape},
    {"Size", same_inputs("size")},
    {"Slice", slice},
    {"SpaceToDepth", with_blocks("space_to_depth")},
    {"Split", emit_split},
    {"Squeeze", with_axes("squeeze")},
    {"Tile", same_inputs("tile")},
    {"Transpose", transpose},
    {"Unsqueeze", with_axes("expand_dims")},
};

}  // namespace
}  // namespace ndops::onnx
