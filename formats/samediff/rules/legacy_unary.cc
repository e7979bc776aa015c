// The legacy transforms, which map each element of one input.

#include "formats/samediff/rules/conditions.h"

namespace ndops::samediff {
namespace {

using UnaryFormula = std::function<Value(const Node& node, Value x)>;

Rules::Rule unary_formula(UnaryFormula apply) {
  return [apply = std::move(apply)](Node& node) { node.set_output(apply(node, node.input(0))); };
}

Rules::Rule same(std::string_view op) {
  return [op](Node& node) { node.emit(op, {node.input(0)}); };
}

Rules::Rule floats(std::string_view op) {
  return [op](Node& node) { node.emit(op, {node.float_input(0)}); };
}

Value times(const Node& node, Value x, double factor) {
  return node.op("multiply", {x, node.scalar_like(factor, x)});
}

Value plus(const Node& node, Value x, double term) {
  return node.op("add", {x, node.scalar_like(term, x)});
}

Value itself(const Node& /*node*/, Value x) {
  return x;
}

Value affine(const Node& node, Value x) {
  return plus(node, times(node, x, node.float_arg(0)), node.float_arg(1));
}

Value scaled_tanh(const Node& node, Value x) {
  return times(node, node.op("tanh", {times(node, x, node.float_arg(1))}), node.float_arg(0));
}

Value sigmoid_gelu(const Node& node, Value x) {
  return node.op("multiply", {x, node.op("sigmoid", {times(node, x, 1.702)})});
}

/// What is not positive becomes the least normal float16.
Value stabilize_half(const Node& node, Value x) {
  return node.op("select", {node.op("less_equal", {x, node.scalar_like(0, x)}),
                            node.scalar_like(0x1p-14, x), x});
}

Value compare_and_set(const Node& node, Value x) {
  return node.op("select",
                 {meets_condition(node, x, 2), node.scalar_like(node.float_arg(1), x), x});
}

Value is_inf_or_nan(const Node& node, Value /*x*/) {
  return node.op("boolean_not", {node.op("is_finite", {node.float_input(0)})});
}

Rules::Rule compared_with_zero(std::string_view op) {
  return unary_formula(
      [op](const Node& node, Value x) { return node.op(op, {x, node.scalar_like(0, x)}); });
}

/// The one op of the random type that leaves nothing to chance.
void linspace(Node& node) {
  const auto number = [&](int k) {
    return node.input_count() > 2 ? node.cast(node.input(k), DType::float64)
                                  : node.scalar(node.float_arg(k), DType::float64);
  };
  const Value count = node.input_count() > 2
                          ? node.input(2)
                          : node.scalar(node.property("length", -1), DType::int64);
  const double step = node.float_arg(2, 0);
  Value stop = number(1);
  if (step != 0) {
    const Value steps = plus(node, node.cast(count, DType::float64), -1);
    stop = node.op("add", {number(0), times(node, steps, step)});
  }
  node.emit("lin_space", {number(0), stop, count}, {{"dtype", node.output_dtype(DType::float32)}});
}

const Rules::Registration kLegacyUnaryRules{
    {"random Linspace", linspace},
    {"unary ACos", floats("acos")},
    {"unary ACosh", floats("acosh")},
    {"unary ASin", floats("asin")},
    {"unary ASinh", floats("asinh")},
    {"unary ATan", floats("atan")},
    {"unary ATanh", floats("atanh")},
    {"unary Abs", same("abs")},
    {"unary Affine", unary_formula(affine)},
    {"unary Assign", unary_formula(itself)},
    {"unary Ceiling", same("ceil")},
    {"unary ClipByValue", direct("clip", {.floats = "min max"})},
    {"unary CompareAndSetTransform", unary_formula(compare_and_set)},
    {"unary Copy", unary_formula(itself)},
    {"unary Cosh", floats("cosh")},
    {"unary Cosine", floats("cos")},
    {"unary Cube", same("cube")},
    {"unary Erf", floats("erf")},
    {"unary Erfc", floats("erfc")},
    {"unary Exp", floats("exp")},
    {"unary Expm1", floats("expm1")},
    {"unary Floor", same("floor")},
    {"unary GELU", unary_formula(sigmoid_gelu)},
    {"unary HardSigmoid", floats("hard_sigmoid")},
    {"unary HardTanh", floats("hard_tanh")},
    {"unary Identity", unary_formula(itself)},
    {"unary IsFinite", floats("is_finite")},
    {"unary IsInf", floats("is_inf")},
    {"unary IsInfOrNan", unary_formula(is_inf_or_nan)},
    {"unary IsNan", floats("is_nan")},
    {"unary IsNegative", compared_with_zero("less")},
    {"unary IsPositive", compared_with_zero("greater")},
    {"unary Log", floats("log")},
    {"unary Log1p", floats("log1p")},
    {"unary LogSigmoid", floats("log_sigmoid")},
    {"unary MatchConditionBool",
     unary_formula([](const Node& node, Value x) { return meets_condition(node, x, 1); })},
    {"unary Mish", floats("mish")},
    {"unary Neg", same("neg")},
    {"unary Not", compared_with_zero("equal")},
    {"unary OneMinus", same("one_minus")},
    {"unary Ones", same("ones_as")},
    {"unary PreciseGELU", floats("precise_gelu")},
    {"unary RSqrt", floats("rsqrt")},
    {"unary RationalTanh", floats("rational_tanh")},
    {"unary Reciprocal", floats("reciprocal")},
    {"unary RectifiedTanh", floats("rectified_tanh")},
    {"unary Rint", same("round")},
    {"unary Round", same("round_half_away")},
    {"unary SELU", floats("selu")},
    {"unary ScaledTanh", unary_formula(scaled_tanh)},
    {"unary SetRange", direct("set_range", {.floats = "min max"})},
    {"unary Sigmoid", floats("sigmoid")},
    {"unary Sign", same("sign")},
    {"unary Sin", floats("sin")},
    {"unary Sinh", floats("sinh")},
    {"unary SoftPlus", floats("softplus")},
    {"unary SoftSign", floats("softsign")},
    {"unary Sqrt", floats("sqrt")},
    {"unary Square", same("square")},
    {"unary Stabilize", direct("stabilize", {.floats = "k"})},
    {"unary StabilizeFP16", unary_formula(stabilize_half)},
    {"unary Swish", floats("silu")},
    {"unary Tan", floats("tan")},
    {"unary Tanh", floats("tanh")},
    {"unary TimesOneMinus", same("times_one_minus")},
};

}  // namespace
}  // namespace ndops::samediff
