// Arithmetic, logic, activations and casts.

#include "formats/import/elementwise.h"

#include <cmath>

#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

/// Before opset 7, the second operand may be placed at an axis of the first.
Value right_operand(Node& node) {
  if (node.opset() >= 7) return node.input(1);
  const bool broadcasts = node.bool_attr("broadcast", false);
  if (!node.has_attr("axis")) return node.input(1);
  const int64_t axis = node.int_attr("axis");
  REQUIRE_TRUE(axis >= 0, "axis must not be negative, got {}", axis);
  return broadcasts ? importer::aligned_at(node, node.input(1), node.input(0), axis)
                    : node.input(1);
}

Rules::Rule binary(const char* op) {
  return [op](Node& node) { node.set_output(node.op(op, {node.input(0), right_operand(node)})); };
}

Rules::Rule variadic(const char* op) {
  return [op](Node& node) { node.set_output(importer::folded(node, op, node.inputs())); };
}

struct FloatAttribute {
  const char* theirs;
  double fallback;
  const char* ours = theirs;
};

/// A function of floats. The few that ONNX allows on integers truncate their result.
Rules::Rule of_floats(const char* op, std::vector<FloatAttribute> parameters = {}) {
  return [op, parameters = std::move(parameters)](Node& node) {
    Attributes attributes;
    for (const auto& [theirs, fallback, ours] : parameters) {
      attributes.push_back({ours, node.float_attr(theirs, fallback)});
    }
    const DType dtype = node.dtype(node.input(0));
    const Value x = node.cast(node.input(0), kIntegers.contains(dtype) ? DType::float64 : dtype);
    node.set_output(node.cast(node.op(op, {x}, attributes), dtype));
  };
}

/// The result has the base's dtype, whatever the exponent's.
void power(Node& node) {
  const Value x = node.input(0);
  Value y = right_operand(node);
  if (kIntegers.contains(node.dtype(x)) && node.dtype(y) != node.dtype(x)) {
    y = node.cast(y, kFloats.contains(node.dtype(y)) ? DType::float64 : DType::int64);
  }
  node.set_output(node.cast(node.op("pow", {x, y}), node.dtype(x)));
}

void mod(Node& node) {
  const bool truncates = node.bool_attr("fmod", false);
  node.set_output(node.op(truncates ? "truncate_mod" : "floor_mod", node.inputs()));
}

void bit_shift(Node& node) {
  REQUIRE_TRUE(node.has_attr("direction"), "the attribute direction is required");
  const std::string op =
      node.choice_attr("direction", "LEFT", {{"LEFT", "shift_left"}, {"RIGHT", "shift_right"}});
  node.set_output(node.op(op, node.inputs()));
}

void is_inf(Node& node) {
  const Value x = node.input(0);
  const bool negative = node.bool_attr("detect_negative", true);
  const bool positive = node.bool_attr("detect_positive", true);
  // Nothing equals NaN.
  const double sought = positive ? INFINITY : negative ? -INFINITY : NAN;
  node.set_output(negative && positive ? node.op("is_inf", {x})
                                       : node.op("equal", {x, node.scalar_like(sought, x)}));
}

/// The value as a number, if it is a constant that an attribute holds exactly.
std::optional<double> exact_constant(const Node& node, Value value) {
  const Tensor known = node.graph().evaluate(value);
  if (!known.defined() || known.size() != 1) return std::nullopt;
  const double number = node.required_number(value, "an input");
  const bool is_exact =
      kFloats.contains(known.dtype()) ? !std::isnan(number) : std::abs(number) < 0x1p53;
  return is_exact ? std::optional(number) : std::nullopt;
}

void clip(Node& node) {
  Values inputs{node.input(0), node.optional_input(1), node.optional_input(2)};
  Attributes attributes;
  for (const auto& [index, name] : {std::pair(1, "min"), std::pair(2, "max")}) {
    if (node.opset() < 11) {
      if (node.has_attr(name)) attributes.push_back({name, node.float_attr(name)});
    } else if (node.has_input(index)) {
      if (const std::optional<double> bound = exact_constant(node, inputs[index])) {
        attributes.push_back({name, *bound});
        inputs[index] = {};
      }
    }
  }
  while (!inputs.back().defined()) inputs.pop_back();
  node.set_output(node.op("clip", inputs, attributes));
}

void prelu(Node& node) {
  const Value x = node.input(0);
  const Value slope = node.input(1);
  // Before opset 7, a vector holds a slope for each channel.
  node.set_output(
      node.op("prelu", {x, node.opset() < 7 ? importer::aligned_at(node, slope, x, 1) : slope}));
}

void gelu(Node& node) {
  const std::string form = node.string_attr("approximate", "none");
  node.set_output(node.op("gelu", node.inputs(), {{"approximate", form}}));
}

void swish(Node& node) {
  const Value x = node.input(0);
  const double alpha = node.float_attr("alpha", 1);
  if (alpha == 1) return node.set_output(node.op("silu", {x}));
  const Value gate = node.op("sigmoid", {node.op("multiply", {x, node.scalar_like(alpha, x)})});
  node.set_output(node.op("multiply", {x, gate}));
}

bool drops_nothing(Node& node) {
  if (node.opset() < 12) {
    const double ratio = node.float_attr("ratio", 0.5);
    return node.opset() >= 7 || node.bool_attr("is_test", false) || ratio == 0;
  }
  node.ignore_attr("seed");
  const auto is_zero = [&](int index) { return exact_constant(node, node.input(index)) == 0; };
  return !node.has_input(2) || is_zero(2) || (node.has_input(1) && is_zero(1));
}

void dropout(Node& node) {
  if (!drops_nothing(node)) unsupported("it may run in training mode, which drops at random");
  node.ignore_attr("is_test");
  const Value x = node.input(0);
  node.set_output(x);
  if (!node.wants_output(1)) return;
  const DType dtype = node.opset() < 10 ? node.dtype(x) : DType::boolean;
  node.set_output(1,
                  node.op("fill", {node.op("shape_of", {x})}, {{"value", 1.0}, {"dtype", dtype}}));
}

void cast_to(Node& node, DType dtype) {
  // These govern only 8-bit floats, which are refused.
  node.ignore_attr("saturate");
  node.ignore_attr("round_mode");
  node.set_output(node.cast(node.input(0), dtype));
}

void bit_cast(Node& node) {
  const DType from = node.dtype(node.input(0));
  const DType to = node.dtype_attr("to");
  REQUIRE_TRUE(size_of(from) == size_of(to), "{} and {} differ in width", from, to);
  node.set_output(node.op("bitcast", node.inputs(), {{"dtype", to}}));
}

const Rules::Registration kElementwiseRules{
    {"Sin", same_inputs("sin")},
    {"Cos", same_inputs("cos")},
    {"Tan", same_inputs("tan")},
    {"Asin", same_inputs("asin")},
    {"Acos", same_inputs("acos")},
    {"Atan", same_inputs("atan")},
    {"Sinh", same_inputs("sinh")},
    {"Cosh", same_inputs("cosh")},
    {"Tanh", same_inputs("tanh")},
    {"Asinh", same_inputs("asinh")},
    {"Acosh", same_inputs("acosh")},
    {"Atanh", same_inputs("atanh")},
    {"Exp", same_inputs("exp")},
    {"Expm1", same_inputs("expm1")},
    {"Log", same_inputs("log")},
    {"Log1p", same_inputs("log1p")},
    {"Sqrt", same_inputs("sqrt")},
    {"Floor", same_inputs("floor")},
    {"Ceil", same_inputs("ceil")},
    {"Abs", same_inputs("abs")},
    {"Neg", same_inputs("neg")},
    {"Sign", same_inputs("sign")},
    {"Relu", same_inputs("relu")},
    {"Sigmoid", same_inputs("sigmoid")},
    {"Softplus", same_inputs("softplus")},
    {"Softsign", same_inputs("softsign")},
    {"Reciprocal", same_inputs("reciprocal")},
    {"Round", same_inputs("round")},
    {"HardSwish", same_inputs("hard_swish")},
    {"Mish", same_inputs("mish")},
    {"Not", same_inputs("boolean_not")},
    {"IsNaN", same_inputs("is_nan")},
    {"BitwiseAnd", same_inputs("bitwise_and")},
    {"BitwiseOr", same_inputs("bitwise_or")},
    {"BitwiseXor", same_inputs("bitwise_xor")},
    {"BitwiseNot", same_inputs("bitwise_not")},
    {"Where", same_inputs("select")},
    {"Mean", same_inputs("mean_n")},
    {"LessOrEqual", same_inputs("less_equal")},
    {"GreaterOrEqual", same_inputs("greater_equal")},
    {"Add", binary("add")},
    {"Sub", binary("subtract")},
    {"Mul", binary("multiply")},
    {"Div", binary("divide")},
    {"Equal", binary("equal")},
    {"Less", binary("less")},
    {"Greater", binary("greater")},
    {"And", binary("boolean_and")},
    {"Or", binary("boolean_or")},
    {"Xor", binary("boolean_xor")},
    {"Sum", variadic("add")},
    {"Max", variadic("maximum")},
    {"Min", variadic("minimum")},
    {"Erf", of_floats("erf")},
    {"LeakyRelu", of_floats("leaky_relu", {{"alpha", 0.01F}})},
    {"Elu", of_floats("elu", {{"alpha", 1}})},
    {"Celu", of_floats("celu", {{"alpha", 1}})},
    {"Selu", of_floats("selu", {{"alpha", 1.6732632F}, {"gamma", 1.050701F}})},
    {"HardSigmoid", of_floats("hard_sigmoid", {{"alpha", 0.2F}, {"beta", 0.5}})},
    {"ThresholdedRelu", of_floats("thresholded_relu", {{"alpha", 1, "threshold"}})},
    {"Shrink", of_floats("shrink", {{"lambd", 0.5, "threshold"}, {"bias", 0}})},
    {"Pow", power},
    {"Mod", mod},
    {"BitShift", bit_shift},
    {"IsInf", is_inf},
    {"Clip", clip},
    {"PRelu", prelu},
    {"Gelu", gelu},
    {"Swish", swish},
    {"Dropout", dropout},
    {"Cast", [](Node& node) { cast_to(node, node.dtype_attr("to")); }},
    {"CastLike", [](Node& node) { cast_to(node, node.dtype(node.input(1))); }},
    {"BitCast", bit_cast},
};

}  // namespace
}  // namespace ndops::onnx
