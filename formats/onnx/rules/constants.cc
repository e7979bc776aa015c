#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

Value constant_value(Node& node) {
  for (const std::string_view name : {"value_int", "value_ints", "value_float", "value_floats"}) {
    if (node.has_attr(name)) return node.input_or_attr(0, name);
  }
  if (node.has_attr("value_string")) {
    return node.constant(Tensor::scalar(node.string_attr("value_string")));
  }
  if (node.has_attr("value_strings")) {
    return node.constant(Tensor::of(node.strings_attr("value_strings")));
  }
  return node.constant(node.tensor_attr(node.has_attr("sparse_value") ? "sparse_value" : "value"));
}

/// Of tensors, sequences and optionals alike.
void identity(Node& node) {
  REQUIRE_TRUE(node.binding(0).value.defined(), "input 0 is missing");
  node.set_binding(0, node.binding(0));
}

const Rules::Registration kConstantsRules{
    {"Constant", [](Node& node) { node.set_output(constant_value(node)); }},
    {"Identity", identity},
};

}  // namespace
}  // namespace ndops::onnx
