// Linear algebra, and products of quantised tensors.

#include "formats/onnx/window_attributes.h"

namespace ndops::onnx {
namespace {

void einsum(Node& node) {
  node.set_output(node.op("einsum", node.inputs(), {{"equation", node.string_attr("equation")}}));
}

/// One number, or one for each index of the first axis, shaped to meet `trailing` axes after that.
Value before_axes(const Node& node, Value numbers, int trailing) {
  IntList shape(trailing + 1, 1);
  shape[0] = -1;
  return node.op("reshape", {numbers}, {{"shape", shape}});
}

/// The int32 sums of a convolution. They are taken in float64, in which even Winograd's transforms
/// stay far nearer than a half to the exact integer.
Value integer_convolution(Node& node, Value x, Value x_zero, Value weights, Value weights_zero) {
  const int rank = WindowAttributes(node, x, weights).rank;
  const auto centred = [&](Value values, Value zero) {
    const Value wide = node.cast(values, DType::float64);
    return zero.defined() ? node.op("subtract", {wide, zero}) : wide;
  };
  if (x_zero.defined()) x_zero = node.op("reshape", {x_zero}, {{"shape", IntList()}});
  if (weights_zero.defined()) weights_zero = before_axes(node, weights_zero, rank + 1);
  const Value sums = add_convolution(node, centred(x, x_zero), centred(weights, weights_zero), {});
  return node.cast(node.cast(node.op("round", {sums}), DType::int64), DType::int32);
}

void conv_integer(Node& node) {
  node.set_output(integer_convolution(node, node.input(0), node.optional_input(2), node.input(1),
                                      node.optional_input(3)));
}

/// Both QLinear ops have the result's scale and zero point as inputs 6 and 7.
void requantize(Node& node, Value sums, Value left_scale, Value right_scale) {
  const auto single = [&](Value value) { return node.cast(value, DType::float32); };
  const Value scale = node.op(
      "divide",
      {node.op("multiply", {single(left_scale), single(right_scale)}), single(node.input(6))});
  const Value steps = node.op("round", {node.op("multiply", {single(sums), scale})});
  const Value zero = node.input(7);
  node.set_output(node.cast(node.op("add", {steps, zero}), node.dtype(zero)));  // Casts saturate.
}

void qlinear_conv(Node& node) {
  const int rank = WindowAttributes(node, node.input(0), node.input(3)).rank;
  Value sums =
      integer_convolution(node, node.input(0), node.input(2), node.input(3), node.input(5));
  if (node.has_input(8)) sums = node.op("add", {sums, before_axes(node, node.input(8), rank)});
  requantize(node, sums, node.input(1), before_axes(node, node.input(4), rank));
}

void qlinear_matmul(Node& node) {
  Value a_scale = node.input(1);
  if (node.required_rank(a_scale, "a_scale") == 1 && node.known_size(a_scale, 0) != 1) {
    a_scale = before_axes(node, a_scale, 1);
  }
  const Value sums =
      node.op("matmul_integer", {node.input(0), node.input(3), node.input(2), node.input(5)});
  requantize(node, sums, a_scale, node.input(4));
}

const Rules::Registration kLinalgRules{
    {"ConvInteger", conv_integer},
    {"Det", same_inputs("matrix_determinant")},
    {"Einsum", einsum},
    {"MatMulInteger", same_inputs("matmul_integer")},
    {"QLinearConv", qlinear_conv},
    {"QLinearMatMul", qlinear_matmul},
};

}  // namespace
}  // namespace ndops::onnx
