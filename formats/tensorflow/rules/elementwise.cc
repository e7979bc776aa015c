// Arithmetic, logic, activations, casts and fake quantisation.

#include "formats/import/elementwise.h"

#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

void add_n(Node& node) {
  node.set_output(importer::folded(node, "add", node.inputs()));
}

void reciprocal(Node& node) {
  const Value x = node.input(0);
  if (kFloats.contains(node.dtype(x))) return node.emit("reciprocal", {x});
  node.emit("divide", {node.scalar_like(1, x), x});
}

void round_to_even(Node& node) {
  const Value x = node.input(0);
  node.set_output(kIntegers.contains(node.dtype(x)) ? x : node.op("round", {x}));
}

void xdivy(Node& node) {
  const Value x = node.input(0);
  const Value zero = node.scalar_like(0, x);
  node.emit("select", {node.op("equal", {x, zero}), zero, node.op("divide", node.inputs())});
}

void xlog1py(Node& node) {
  node.emit("multiply_no_nan", {node.op("log1p", {node.input(1)}), node.input(0)});
}

void approximate_equal(Node& node) {
  const Value distance = node.op("abs", {node.op("subtract", node.inputs())});
  node.emit("less", {distance, node.scalar_like(node.attr<double>("tolerance", 1e-5), distance)});
}

/// TensorFlow holds the count between 0 and the highest bit.
Rules::Rule shift(const char* op) {
  return [op](Node& node) {
    const auto highest = static_cast<double>(8 * size_of(node.dtype(node.input(0))) - 1);
    node.emit(op,
              {node.input(0), node.op("clip", {node.input(1)}, {{"min", 0.0}, {"max", highest}})});
  };
}

void population_count(Node& node) {
  node.set_output(node.cast(node.op("bit_count", node.inputs()), DType::uint8));
}

/// A vector as the condition chooses along the first axis.
void select_rows(Node& node) {
  const Value condition = importer::aligned_at(node, node.input(0), node.input(1), 0);
  node.emit("select", {condition, node.input(1), node.input(2)});
}

/// Unlike in clip, the lower bound wins where they cross.
void clip_by_value(Node& node) {
  node.emit("maximum", {node.op("minimum", {node.input(0), node.input(2)}), node.input(1)});
}

void bias_add(Node& node) {
  node.emit("bias_add", node.inputs(), {{"axis", node.is_channels_first() ? 1 : -1}});
}

void leaky_relu(Node& node) {
  node.emit("leaky_relu", node.inputs(), {{"alpha", node.attr<double>("alpha", 0.2F)}});
}

void cast(Node& node) {
  const DType from = node.dtype(node.input(0));
  const auto to = node.attr<DType>("DstT");
  if (node.attr<bool>("Truncate", false) && kFloats.contains(from) && kFloats.contains(to) &&
      promote(from, to) != to) {
    unsupported("Truncate is set, but {} becomes {} only by rounding", from, to);
  }
  node.set_output(node.cast(node.input(0), to));
}

void bitcast(Node& node) {
  node.emit("bitcast", node.inputs(), {{"dtype", node.attr<DType>("type")}});
}

void check_numerics(Node& node) {
  const Value checked = node.op("check_numerics", node.inputs(),
                                {{"message", node.attr<std::string>("message", "")}});
  node.set_output(checked);
  node.set_effect(checked);
}

void emit_fake_quant(Node& node, Value min, Value max) {
  node.emit("fake_quant", {node.input(0), min, max},
            {{"num_bits", node.attr<int64_t>("num_bits", 8)},
             {"narrow_range", node.attr<bool>("narrow_range", false)}});
}

void fake_quant_with_attributes(Node& node) {
  emit_fake_quant(node, node.scalar(node.attr<double>("min", -6), DType::float32),
                  node.scalar(node.attr<double>("max", 6), DType::float32));
}

void fake_quant_with_inputs(Node& node) {
  emit_fake_quant(node, node.input(1), node.input(2));
}

const Rules::Registration kElementwiseRules{
    {"Sin", direct("sin")},
    {"Cos", direct("cos")},
    {"Tan", direct("tan")},
    {"Asin", direct("asin")},
    {"Acos", direct("acos")},
    {"Atan", direct("atan")},
    {"Sinh", direct("sinh")},
    {"Cosh", direct("cosh")},
    {"Tanh", direct("tanh")},
    {"Asinh", direct("asinh")},
    {"Acosh", direct("acosh")},
    {"Atanh", direct("atanh")},
    {"Exp", direct("exp")},
    {"Expm1", direct("expm1")},
    {"Log", direct("log")},
    {"Log1p", direct("log1p")},
    {"Sqrt", direct("sqrt")},
    {"Floor", direct("floor")},
    {"Ceil", direct("ceil")},
    {"Abs", direct("abs")},
    {"Neg", direct("neg")},
    {"Sign", direct("sign")},
    {"Relu", direct("relu")},
    {"Sigmoid", direct("sigmoid")},
    {"Softplus", direct("softplus")},
    {"Softsign", direct("softsign")},
    {"Rsqrt", direct("rsqrt")},
    {"Square", direct("square")},
    {"Erf", direct("erf")},
    {"Erfc", direct("erfc")},
    {"Lgamma", direct("lgamma")},
    {"Digamma", direct("digamma")},
    {"Polygamma", direct("polygamma")},
    {"Zeta", direct("zeta")},
    {"Igamma", direct("igamma")},
    {"Igammac", direct("igammac")},
    {"Betainc", direct("betainc")},
    {"Atan2", direct("atan2")},
    {"Xlogy", direct("xlogy")},
    {"Rint", direct("round")},
    {"IsNan", direct("is_nan")},
    {"IsInf", direct("is_inf")},
    {"IsFinite", direct("is_finite")},
    {"Relu6", direct("relu6")},
    {"Elu", direct("elu")},
    {"Selu", direct("selu")},
    {"Add", direct("add")},
    {"AddV2", direct("add")},
    {"Sub", direct("subtract")},
    {"Mul", direct("multiply")},
    {"MulNoNan", direct("multiply_no_nan")},
    {"Div", direct("divide")},
    {"RealDiv", direct("divide")},
    {"DivNoNan", direct("divide_no_nan")},
    {"FloorDiv", direct("floor_divide")},
    {"TruncateDiv", direct("truncate_divide")},
    {"FloorMod", direct("floor_mod")},
    {"Mod", direct("truncate_mod")},
    {"TruncateMod", direct("truncate_mod")},
    {"Pow", direct("pow")},
    {"SquaredDifference", direct("squared_difference")},
    {"Maximum", direct("maximum")},
    {"Minimum", direct("minimum")},
    {"Equal", direct("equal")},
    {"NotEqual", direct("not_equal")},
    {"Less", direct("less")},
    {"LessEqual", direct("less_equal")},
    {"Greater", direct("greater")},
    {"GreaterEqual", direct("greater_equal")},
    {"LogicalAnd", direct("boolean_and")},
    {"LogicalOr", direct("boolean_or")},
    {"LogicalNot", direct("boolean_not")},
    {"SelectV2", direct("select")},
    {"BitwiseAnd", direct("bitwise_and")},
    {"BitwiseOr", direct("bitwise_or")},
    {"BitwiseXor", direct("bitwise_xor")},
    {"Invert", direct("bitwise_not")},
    {"LeftShift", shift("shift_left")},
    {"RightShift", shift("shift_right")},
    {"AddN", add_n},
    {"AccumulateNV2", add_n},
    {"Reciprocal", reciprocal},
    {"Inv", reciprocal},
    {"Round", round_to_even},
    {"Xdivy", xdivy},
    {"Xlog1py", xlog1py},
    {"ApproximateEqual", approximate_equal},
    {"PopulationCount", population_count},
    {"Select", select_rows},
    {"ClipByValue", clip_by_value},
    {"BiasAdd", bias_add},
    {"BiasAddV1", bias_add},
    {"LeakyRelu", leaky_relu},
    {"Cast", cast},
    {"Bitcast", bitcast},
    {"CheckNumerics", check_numerics},
    {"CheckNumericsV2", check_numerics},
    {"FakeQuantWithMinMaxArgs", fake_quant_with_attributes},
    {"FakeQuantWithMinMaxVars", fake_quant_with_inputs},
    {"FakeQuantWithMinMaxVarsPerChannel", fake_quant_with_inputs},
};

}  // namespace
}  // namespace ndops::tensorflow
