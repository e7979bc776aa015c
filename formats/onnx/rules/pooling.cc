#include "formats/onnx/window_attributes.h"

namespace ndops::onnx {
namespace {

struct Pooling {
  explicit Pooling(Node& pool) : node(pool), window(node, node.input(0)) {
    attributes = window.for_op();
    attributes.push_back({"kernel", window.kernel});
    attributes.push_back({"ceil_mode", node.bool_attr("ceil_mode", false)});
  }

  void add(std::string_view kind, const Attributes& more = {}) {
    attributes.insert(attributes.end(), more.begin(), more.end());
    node.set_output(
        node.op(fmt::format("{}pool{}d", kind, window.rank), {node.input(0)}, attributes));
  }

  Node& node;
  WindowAttributes window;
  Attributes attributes;
};

/// Renumbers row-major positions in `x` so that its first spatial axis runs fastest.
Value to_column_major(const Node& node, Value positions, Value x, int spatial_rank) {
  const Value shape = node.op("shape_of", {x});
  Values sizes;
  Values coordinates;
  for (int64_t axis = spatial_rank + 1; axis >= 2; --axis) {
    const Value size =
        node.op("strided_slice", {shape}, {{"begin", IntList{axis}}, {"end", IntList{axis + 1}}});
    const Value outer = node.op("divide", {positions, size});
    sizes.push_back(size);
    coordinates.push_back(node.op("subtract", {positions, node.op("multiply", {outer, size})}));
    positions = outer;
  }
  for (int k = 0; k < spatial_rank; ++k) {
    positions = node.op("add", {node.op("multiply", {positions, sizes[k]}), coordinates[k]});
  }
  return positions;
}

void max_pool(Node& node) {
  Pooling pooling(node);
  const bool column_major = node.bool_attr("storage_order", false);
  if (!node.wants_output(1)) return pooling.add("max");
  pooling.attributes.push_back({"include_batch", true});
  Values outputs = node.ops("max_pool_with_argmax", {node.input(0)}, pooling.attributes);
  if (column_major) {
    outputs[1] = to_column_major(node, outputs[1], node.input(0), pooling.window.rank);
  }
  node.set_outputs(outputs);
}

void average_pool(Node& node) {
  Pooling(node).add("avg", {{"count_padding", node.bool_attr("count_include_pad", false)}});
}

void lp_pool(Node& node) {
  Pooling(node).add("pnorm", {{"p", node.int_attr("p", 2)}});
}

const Rules::Registration kPoolingRules{
    {"AveragePool", average_pool}, {"LpPool", lp_pool}, {"MaxPool", max_pool}};

}  // namespace
}  // namespace ndops::onnx
