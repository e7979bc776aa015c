// Custom ops that work element by element.

#include "formats/samediff/rules/conditions.h"

namespace ndops::samediff {
namespace {

/// Integers are converted first, and bools are taken as 0 and 1.
Rules::Rule on_floats(std::string_view op) {
  return [op](Node& node) {
    Values inputs;
    for (int k = 0; k < node.input_count(); ++k) inputs.push_back(node.float_input(k));
    node.emit(op, inputs);
  };
}

/// Integers are divided exactly if the result is declared a float.
Rules::Rule division(std::string_view op) {
  return [op](Node& node) {
    const bool is_exact = kFloats.contains(node.output_dtype(node.dtype(node.input(0))));
    node.emit(op, {is_exact ? node.float_input(0) : node.input(0), node.input(1)});
  };
}

Rules::Rule binary(Value (*apply)(const Node& node, Value x, Value y)) {
  return [apply](Node& node) { node.set_output(apply(node, node.input(0), node.input(1))); };
}

Rules::Rule on_bools(std::string_view op) {
  return [op](Node& node) {
    Values inputs;
    for (const Value input : node.inputs()) inputs.push_back(node.cast(input, DType::boolean));
    node.emit(op, inputs);
  };
}

Rules::Rule cast_to(DType dtype) {
  return [dtype](Node& node) { node.set_output(node.cast(node.input(0), dtype)); };
}

DType dtype_argument(const Node& node) {
  const IntList& dtypes = node.operation().dtypes;
  return dtype_from_number(
      node.int_arg(0, dtypes.empty() ? std::nullopt : std::optional(dtypes[0])));
}

/// Below the cutoff the result is the cutoff, not 0.
void emit_relu(Node& node, bool is_capped) {
  const double cutoff = node.float_arg(0, 0);
  if (cutoff == 0) return node.emit(is_capped ? "relu6" : "relu", {node.input(0)});
  Attributes bounds{{"min", cutoff}};
  if (is_capped) bounds.push_back({"max", 6.0});
  node.emit("clip", {node.input(0)}, bounds);
}

void bias_add(Node& node) {
  node.emit("bias_add", {node.input(0), node.op("reshape", {node.input(1)}, {{"shape", -1}})},
            {{"axis", node.bool_arg(0) ? 1 : -1}});
}

/// A condition with fewer axes chooses along the first ones, which come last once all are reversed.
void select(Node& node) {
  const Value condition = node.cast(node.input(0), DType::boolean);
  const Value x = node.input(1);
  const Value y = node.cast(node.input(2), node.dtype(x));
  const std::optional<int> rank = node.known_rank(condition);
  if (rank && (rank == 0 || rank == node.known_rank(x))) {
    return node.emit("select", {condition, x, y});
  }
  const auto reversed = [&](Value value) { return node.op("permute", {value}); };
  node.set_output(reversed(node.op("select", {reversed(condition), reversed(x), reversed(y)})));
}

void where(Node& node) {
  if (node.input_count() == 3) return select(node);
  node.emit("nonzero", {node.input(0)});
}

/// Unlike Where, a condition of the shape of x marks the places that take the elements of y in
/// turn, or its only one. Alone, it gives a vector of indices for each axis.
void numpy_where(Node& node) {
  const int rank = node.required_rank(node.input(0), "the condition");
  if (node.input_count() == 1) {
    return node.emit("unstack", {node.op("nonzero", {node.input(0)})}, {{"axis", 1}}, rank);
  }
  const Value x = node.input(1);
  if (rank != node.required_rank(x, "x")) return select(node);
  const Value marks = node.cast(node.input(0), DType::boolean);
  const Value y = node.op("reshape", {node.cast(node.input(2), node.dtype(x))}, {{"shape", -1}});
  const Value places = node.op("nonzero", {marks});
  const Value count = node.op("size_at", {places}, {{"axis", 0}});
  const Value is_single = node.op("equal", {node.op("size", {y}), node.integer(1)});
  const Value turns =
      node.op("select", {is_single, node.integer(0), node.op("range", {node.integer(0), count})});
  node.emit("scatter_nd_update", {x, places, node.op("gather", {y, turns})});
}

void choose(Node& node) {
  node.emit(
      "choose", node.inputs(),
      {condition_named(static_cast<double>(node.int_arg(0))), {"value", node.float_arg(0, 0)}});
}

void fake_quant(Node& node) {
  const Value x = node.input(0);
  const auto bound = [&](int k) {
    return node.input_count() == 3 ? node.input(k + 1) : node.scalar_like(node.float_arg(k), x);
  };
  node.emit("fake_quant", {x, bound(0), bound(1)},
            {{"num_bits", node.int_arg(0, 8)}, {"narrow_range", node.bool_arg(0)}});
}

void toggle_bits(Node& node) {
  Values outputs;
  for (const Value input : node.inputs()) outputs.push_back(node.op("bitwise_not", {input}));
  node.set_outputs(outputs);
}

void axpy(Node& node) {
  const Value x = node.input(0);
  const Value factor =
      node.input_count() > 2 ? node.input(2) : node.scalar_like(node.float_arg(0, 1), x);
  node.emit("add", {node.op("multiply", {x, factor}), node.input(1)});
}

const Rules::Registration kElementwiseRules{
    {"Floor", direct("floor")},
    {"Log1p", on_floats("log1p")},
    {"Pow", direct("pow")},
    {"Where", where},
    {"add", direct("add")},
    {"assign", direct("assign")},
    {"axpy", axpy},
    {"betainc", on_floats("betainc")},
    {"biasadd", bias_add},
    {"binary Axpy", axpy},
    {"bitcast",
     [](Node& node) { node.emit("bitcast", {node.input(0)}, {{"dtype", dtype_argument(node)}}); }},
    {"bits_hamming_distance", direct("bits_hamming_distance")},
    {"bitwise_and", direct("bitwise_and")},
    {"bitwise_or", direct("bitwise_or")},
    {"bitwise_xor", direct("bitwise_xor")},
    {"boolean_and", on_bools("boolean_and")},
    {"boolean_not", on_bools("boolean_not")},
    {"boolean_or", on_bools("boolean_or")},
    {"boolean_xor", on_bools("boolean_xor")},
    {"cast", [](Node& node) { cast_to(dtype_argument(node))(node); }},
    {"check_numerics", [](Node& node) { node.emit("check_numerics", {node.input(0)}); }},
    {"choose", choose},
    {"clipbyvalue", direct("clip", {.floats = "min max"})},
    {"compare_and_bitpack", direct("compare_and_bitpack")},
    {"crelu", direct("crelu")},
    {"cube", direct("cube")},
    {"cyclic_rshift_bits", direct("rotate_right")},
    {"cyclic_shift_bits", direct("rotate_left")},
    {"digamma", on_floats("digamma")},
    {"divide", division("divide")},
    {"divide_no_nan", division("divide_no_nan")},
    {"elu", direct("elu", {.floats = "alpha"})},
    {"eq_scalar", direct("equal")},
    {"equals", direct("equal")},
    {"fake_quant_with_min_max_vars", fake_quant},
    {"fake_quant_with_min_max_vars_per_channel", fake_quant},
    {"floordiv", binary(floor_quotient)},
    {"floormod", direct("floor_mod")},
    {"greater", direct("greater")},
    {"greater_equal", direct("greater_equal")},
    {"gt_scalar", direct("greater")},
    {"gte_scalar", direct("greater_equal")},
    {"hardsigmoid", on_floats("hard_sigmoid")},
    {"hardtanh", on_floats("hard_tanh")},
    {"igamma", on_floats("igamma")},
    {"igammac", on_floats("igammac")},
    {"less", direct("less")},
    {"less_equal", direct("less_equal")},
    {"lgamma", on_floats("lgamma")},
    {"lrelu", direct("leaky_relu", {.floats = "alpha"})},
    {"lt_scalar", direct("less")},
    {"lte_scalar", direct("less_equal")},
    {"maximum", direct("maximum")},
    {"mergeadd", direct("add_n")},
    {"mergeavg", on_floats("mean_n")},
    {"mergemax", direct("maximum_n")},
    {"mergemaxindex", direct("argmax_n")},
    {"minimum", direct("minimum")},
    {"mod", binary(modulus)},
    {"multiply", direct("multiply")},
    {"neq_scalar", direct("not_equal")},
    {"not_equals", direct("not_equal")},
    {"polygamma", on_floats("polygamma")},
    {"prelu", direct("prelu")},
    {"rationaltanh", on_floats("rational_tanh")},
    {"realdiv", division("divide")},
    {"rectifiedtanh", on_floats("rectified_tanh")},
    {"relu", [](Node& node) { emit_relu(node, false); }},
    {"relu6", [](Node& node) { emit_relu(node, true); }},
    {"reversedivide", division("reverse_divide")},
    {"reversemod", direct("reverse_mod")},
    {"reversesubtract", direct("reverse_subtract")},
    {"rint", direct("round")},
    {"rshift_bits", direct("shift_right")},
    {"select", select},
    {"selu", on_floats("selu")},
    {"shift_bits", direct("shift_left")},
    {"sigmoid", on_floats("sigmoid")},
    {"softplus", on_floats("softplus")},
    {"softsign", on_floats("softsign")},
    {"square", direct("square")},
    {"squaredsubtract", direct("squared_difference")},
    {"subtract", direct("subtract")},
    {"tanh", on_floats("tanh")},
    {"tf_atan2", on_floats("atan2")},
    {"thresholdedrelu",
     direct("thresholded_relu", {.floats = "threshold", .defaults = {{"threshold", 0.0}}})},
    {"to_double", cast_to(DType::float64)},
    {"to_float16", cast_to(DType::float16)},
    {"to_float32", cast_to(DType::float32)},
    {"to_int32", cast_to(DType::int32)},
    {"to_int64", cast_to(DType::int64)},
    {"to_uint32", cast_to(DType::uint32)},
    {"to_uint64", cast_to(DType::uint64)},
    {"toggle_bits", toggle_bits},
    {"truncatediv", direct("truncate_divide")},
    {"where_np", numpy_where},
    {"zeta", on_floats("zeta")},
};

}  // namespace
}  // namespace ndops::samediff
