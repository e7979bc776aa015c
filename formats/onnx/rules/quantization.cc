#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

Attributes granularity(Node& node) {
  return {{"axis", node.int_attr("axis", 1)}, {"block_size", node.int_attr("block_size", 0)}};
}

/// ONNX writes 0 for a type that is not chosen.
DType chosen_dtype(Node& node, std::string_view name, DType fallback) {
  const int64_t data_type = node.int_attr(name, 0);
  return data_type == 0 ? fallback : dtype_of(data_type);
}

void quantize(Node& node) {
  node.ignore_attr("saturate");  // It governs only 8-bit floats, which are refused.
  const DType implied = node.has_input(2) ? node.dtype(node.input(2)) : DType::uint8;
  Attributes attributes = granularity(node);
  attributes.push_back({"dtype", chosen_dtype(node, "output_dtype", implied)});
  // The division is never done in less than float32.
  const DType precision = chosen_dtype(node, "precision", DType::float32);
  if (size_of(precision) < size_of(DType::float32))
    unsupported("a precision of {} is not supported", precision);
  const Value scale = node.cast(node.input(1), precision);
  node.set_output(
      node.op("quantize_linear", {node.input(0), scale, node.optional_input(2)}, attributes));
}

void dequantize(Node& node) {
  const DType scale_dtype = node.dtype(node.input(1));
  const DType dtype = chosen_dtype(node, "output_dtype", scale_dtype);
  const Value scale = node.cast(node.input(1), promote(dtype, scale_dtype));
  const Values inputs{node.input(0), scale, node.optional_input(2)};
  node.set_output(node.cast(node.op("dequantize_linear", inputs, granularity(node)), dtype));
}

const Rules::Registration kQuantizationRules{
    {"QuantizeLinear", quantize},
    {"DequantizeLinear", dequantize},
    {"DynamicQuantizeLinear", same_inputs("dynamic_quantize_linear")},
};

}  // namespace
}  // namespace ndops::onnx
