// Ops that take or give indices, and those that make tensors from a shape.

#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

Rules::Rule with_axis(const char* op) {
  return [op](Node& node) {
    node.set_output(node.op(op, node.inputs(), {{"axis", node.int_attr("axis", 0)}}));
  };
}

void gather_nd(Node& node) {
  node.set_output(
      node.op("gather_nd", node.inputs(), {{"batch_dims", node.int_attr("batch_dims", 0)}}));
}

Attribute scatter_reduction(Node& node) {
  return {
      "reduction",
      node.choice_attr(
          "reduction", "none",
          {{"none", "none"}, {"add", "add"}, {"mul", "multiply"}, {"max", "max"}, {"min", "min"}})};
}

void scatter_elements(Node& node) {
  node.set_output(node.op("scatter_elements", node.inputs(),
                          {{"axis", node.int_attr("axis", 0)}, scatter_reduction(node)}));
}

void scatter_nd(Node& node) {
  node.set_output(node.op("scatter_nd_update", node.inputs(), {scatter_reduction(node)}));
}

void tensor_scatter(Node& node) {
  const std::string circular =
      node.choice_attr("mode", "linear", {{"linear", "false"}, {"circular", "true"}});
  node.set_output(node.op("scatter_sequence", node.inputs(),
                          {{"axis", node.int_attr("axis", -2)}, {"circular", circular}}));
}

/// The shape that the pooling's attributes give back.
Value unpooled_shape(Node& node) {
  const IntList kernel = node.ints_attr("kernel_shape");
  const size_t rank = kernel.size();
  const IntList strides = node.ints_attr("strides", IntList(rank, 1));
  const IntList pads = node.ints_attr("pads", IntList(2 * rank, 0));
  REQUIRE_TRUE(strides.size() == rank && pads.size() == 2 * rank,
               "{} strides and {} pads do not suit a kernel of {} axes", strides.size(),
               pads.size(), rank);
  IntList scales{1, 1};
  IntList offsets{0, 0};
  for (size_t i = 0; i < rank; ++i) {
    const int64_t lost = checked_add(strides[i], checked_add(pads[i], pads[rank + i]));
    scales.push_back(strides[i]);
    offsets.push_back(checked_add(kernel[i], checked_multiply(lost, -1)));
  }
  const Value scaled =
      node.op("multiply", {node.op("shape_of", {node.input(0)}), node.integers(scales)});
  return node.op("add", {scaled, node.integers(offsets)});
}

/// ONNX 1.21 counts the indices within the shape that the attributes give, and ONNX Runtime and
/// later versions within output_shape. So only an output_shape that is the same has one meaning.
void max_unpool(Node& node) {
  Value values = node.input(0);
  const Value shape = unpooled_shape(node);
  if (node.has_input(2)) {
    const Value check =
        node.op("assert_true", {node.op("equal", {node.input(2), shape})},
                {{"message",
                  "an output_shape other than the one that the attributes give is not "
                  "supported, as versions of ONNX disagree on what the indices then mean"}});
    values = node.op("after", {values, check});
  }
  node.set_output(node.op("max_unpool", {values, node.input(1), shape}));
}

void non_zero(Node& node) {
  node.set_output(node.op("permute", {node.op("nonzero", {node.input(0)})}));
}

/// The first input, flattened unless the node names an axis.
Value flat_without_axis(const Node& node) {
  return node.has_attr("axis") ? node.input(0)
                               : node.op("reshape", {node.input(0)}, {{"shape", -1}});
}

void compress(Node& node) {
  node.set_output(node.op("boolean_mask", {flat_without_axis(node), node.input(1)},
                          {{"axis", node.int_attr("axis", 0)}}));
}

void unique(Node& node) {
  const Values found =
      node.ops("unique", {flat_without_axis(node)},
               {{"axis", node.int_attr("axis", 0)}, {"sorted", node.bool_attr("sorted", true)}});
  node.set_outputs({found[0], found[3], found[1], found[2]});
}

void trilu(Node& node) {
  node.set_output(node.op(node.bool_attr("upper", true) ? "triu" : "tril", node.inputs()));
}

void one_hot(Node& node) {
  const Value hot = node.op(
      "onehot", {node.cast(node.input(0), DType::int64), node.cast(node.input(1), DType::int64)},
      {{"axis", node.int_attr("axis", -1)},
       {"wrap_negative", node.opset() >= 11},
       {"dtype", DType::int32}});
  // Looking [off, on] up keeps any dtype exact.
  node.set_output(node.op("gather", {node.input(2), hot}));
}

void constant_of_shape(Node& node) {
  const Tensor value = node.has_attr("value") ? node.tensor_attr("value") : Tensor::scalar(0.0F);
  REQUIRE_TRUE(value.size() == 1, "value must hold one element, got the shape {}", value.shape());
  node.set_output(node.op("broadcast_to", {node.constant(value.reshape({})), node.input(0)}));
}

void eye_like(Node& node) {
  const Value x = node.input(0);
  const Value shape = node.op("reshape", {node.op("shape_of", {x})}, {{"shape", 2}});
  node.set_output(node.op(
      "eye", node.ops("unstack", {shape}, {}, 2),
      {{"diagonal", node.int_attr("k", 0)}, {"dtype", node.dtype_attr("dtype", node.dtype(x))}}));
}

const Rules::Registration kIndexRules{
    {"Compress", compress},
    {"ConstantOfShape", constant_of_shape},
    {"EyeLike", eye_like},
    {"Gather", with_axis("gather")},
    {"GatherElements", with_axis("gather_elements")},
    {"GatherND", gather_nd},
    {"MaxUnpool", max_unpool},
    {"NonZero", non_zero},
    {"OneHot", one_hot},
    {"Range", same_inputs("range")},
    {"Scatter", scatter_elements},
    {"ScatterElements", scatter_elements},
    {"ScatterND", scatter_nd},
    {"TensorScatter", tensor_scatter},
    {"Trilu", trilu},
    {"Unique", unique},
};

}  // namespace
}  // namespace ndops::onnx
