// The legacy scalar, broadcast and pairwise ops, which apply the same functions of two operands.

#include "formats/samediff/rules/conditions.h"

namespace ndops::samediff {
namespace {

using Formula = std::function<Value(const Node& node, Value x, Value y)>;

/// A broadcast op lays y along the axes of x that the node names.
Value laid_along_axes(const Node& node, Value x, Value y) {
  const std::optional<int> rank = node.known_rank(x);
  if (rank && rank == node.known_rank(y)) return y;
  const Value axes = node.integers(node.operation().axes);
  const Value sizes = node.op("shape_of", {x});
  const Value shape = node.op(
      "scatter_update", {node.op("ones_as", {sizes}), axes, node.op("gather", {sizes, axes})});
  return node.op("reshape", {y, shape});
}

Rules::Rule formula(Formula apply) {
  return [apply = std::move(apply)](Node& node) {
    const OpType type = node.operation().type;
    const Value x = node.input(0);
    Value y = node.input(1);
    if (type == OpType::broadcast || type == OpType::broadcast_bool)
      y = laid_along_axes(node, x, y);
    // A scalar must not widen the floats that it is applied to.
    if (type == OpType::scalar || type == OpType::scalar_bool) {
      const Tensor known = node.graph().evaluate(y);
      if (known.defined()) y = node.constant(known.reshape({}));
      if (kFloats.contains(node.dtype(x))) y = node.cast(y, node.dtype(x));
    }
    node.set_output(apply(node, x, y));
  };
}

Rules::Rule applied(std::string_view op) {
  return formula([op](const Node& node, Value x, Value y) { return node.op(op, {x, y}); });
}

Rules::Rule logical(std::string_view op, bool is_negated = false) {
  return formula([=](const Node& node, Value x, Value y) {
    const Value result = node.op(op, {node.cast(x, DType::boolean), node.cast(y, DType::boolean)});
    return is_negated ? node.op("boolean_not", {result}) : result;
  });
}

/// The operand is a parameter of the op.
Rules::Rule with_alpha(std::string_view op) {
  return formula([op](const Node& node, Value x, Value y) {
    return node.op(op, {x}, {{"alpha", node.required_number(y, "alpha")}});
  });
}

/// The operand with the larger or smaller magnitude, keeping its sign.
Rules::Rule by_magnitude(std::string_view comparison) {
  return formula([comparison](const Node& node, Value x, Value y) {
    return node.op("select",
                   {node.op(comparison, {node.op("abs", {x}), node.op("abs", {y})}), x, y});
  });
}

bool is_zero(const Node& node, Value y) {
  return node.graph().evaluate(y).defined() && node.required_number(y, "the cutoff") == 0;
}

Value relu(const Node& node, Value x, Value y) {
  return is_zero(node, y) ? node.op("relu", {x}) : node.op("maximum", {x, y});
}

Value relu6(const Node& node, Value x, Value y) {
  if (is_zero(node, y)) return node.op("relu6", {x});
  return node.op("minimum", {node.op("maximum", {x, y}), node.scalar_like(6, x)});
}

/// IEEE's remainder, which is nearest to zero.
Value remainder(const Node& node, Value x, Value y) {
  if (!kFloats.contains(node.dtype(x))) return node.op("truncate_mod", {x, y});
  const Value wide_x = node.cast(x, DType::float64);
  const Value times = node.op("round", {node.op("divide", {wide_x, y})});
  return node.cast(node.op("subtract", {wide_x, node.op("multiply", {times, y})}), node.dtype(x));
}

Value replace_nans(const Node& node, Value x, Value y) {
  return node.op("select", {node.op("not_equal", {x, x}), y, x});
}

Value logarithm(const Node& node, Value /*x*/, Value base) {
  const Value x = node.float_input(0);
  return node.op("divide", {node.op("log", {x}), node.op("log", {node.cast(base, node.dtype(x))})});
}

Value nearly_equal(const Node& node, Value x, Value y) {
  const Value distance = node.op("abs", {node.op("subtract", {x, y})});
  return node.op("less_equal", {distance, node.scalar_like(1e-5, distance)});
}

/// 0 if both are 0.
Value relative_error(const Node& node, Value x, Value y) {
  const Value size = node.op("add", {node.op("abs", {x}), node.op("abs", {y})});
  return node.op("divide_no_nan", {node.op("abs", {node.op("subtract", {x, y})}), size});
}

/// 1 where the relative error is over the first argument, and the absolute one at least the second.
Value is_far(const Node& node, Value x, Value y) {
  const Value distance = node.op("abs", {node.op("subtract", {x, y})});
  const Value both = node.op(
      "boolean_and",
      {node.op("greater", {relative_error(node, x, y), node.scalar_like(node.float_arg(0), x)}),
       node.op("greater_equal", {distance, node.scalar_like(node.float_arg(1, 0), x)})});
  return node.cast(both, node.dtype(x));
}

Value copy(const Node& node, Value x, Value y) {
  return node.op("assign", {x, y});
}

Value clip_magnitude(const Node& node, Value x, Value y) {
  return node.op("minimum", {node.op("maximum", {x, node.op("neg", {y})}), y});
}

/// Takes y where the tested operand meets the condition.
Rules::Rule replace_where(int tested) {
  return formula([tested](const Node& node, Value x, Value y) {
    if (node.operation().type == OpType::scalar) unsupported("its scalar form is not supported");
    return node.op("select", {meets_condition(node, node.input(tested), 2), y, x});
  });
}

const Rules::Registration kLegacyBinaryRules{
    {"binary AMaxPairwise", by_magnitude("greater")},
    {"binary AMinPairwise", by_magnitude("less")},
    {"binary Add", applied("add")},
    {"binary And", logical("boolean_and")},
    {"binary Atan2", applied("atan2")},
    {"binary BinaryMinimumAbsoluteRelativeError", formula(is_far)},
    {"binary BinaryRelativeError", formula(is_far)},
    {"binary CompareAndReplace", replace_where(0)},
    {"binary CompareAndSet", replace_where(1)},
    {"binary Copy2", formula(copy)},
    {"binary CopyPws", formula(copy)},
    {"binary Divide", applied("divide")},
    {"binary DivideNoNan", applied("divide_no_nan")},
    {"binary ELU", with_alpha("elu")},
    {"binary Epsilon", formula(nearly_equal)},
    {"binary EqualTo", applied("equal")},
    {"binary FMod", applied("truncate_mod")},
    {"binary FloorDiv", formula(floor_quotient)},
    {"binary FloorMod", applied("floor_mod")},
    {"binary GreaterThan", applied("greater")},
    {"binary GreaterThanOrEqual", applied("greater_equal")},
    {"binary IGamma", applied("igamma")},
    {"binary IGammac", applied("igammac")},
    {"binary LeakyRELU", with_alpha("leaky_relu")},
    {"binary LessThan", applied("less")},
    {"binary LessThanOrEqual", applied("less_equal")},
    {"binary LogX", formula(logarithm)},
    {"binary LogicalAnd", logical("boolean_and")},
    {"binary LogicalNot", logical("boolean_and", true)},
    {"binary LogicalOr", logical("boolean_or")},
    {"binary LogicalXor", logical("boolean_xor")},
    {"binary LstmClip", formula(clip_magnitude)},
    {"binary MaxPairwise", applied("maximum")},
    {"binary MinPairwise", applied("minimum")},
    {"binary Mod", formula(modulus)},
    {"binary Multiply", applied("multiply")},
    {"binary Not", applied("not_equal")},
    {"binary NotEqualTo", applied("not_equal")},
    {"binary Or", logical("boolean_or")},
    {"binary Pow", applied("pow")},
    {"binary RELU", formula(relu)},
    {"binary RELU6", formula(relu6)},
    {"binary RelativeError", formula(relative_error)},
    {"binary Remainder", formula(remainder)},
    {"binary ReplaceNans", formula(replace_nans)},
    {"binary ReverseDivide", applied("reverse_divide")},
    {"binary ReverseMod", applied("reverse_mod")},
    {"binary ReversePow",
     formula([](const Node& node, Value x, Value y) { return node.op("pow", {y, x}); })},
    {"binary ReverseSubtract", applied("reverse_subtract")},
    {"binary SafeDivide", applied("divide_no_nan")},
    {"binary SquaredReverseSubtract", applied("squared_difference")},
    {"binary SquaredSubtract", applied("squared_difference")},
    {"binary Step", formula([](const Node& node, Value x, Value y) {
       return node.cast(node.op("greater", {x, y}), node.dtype(x));
     })},
    {"binary Subtract", applied("subtract")},
    {"binary TruncateDiv", applied("truncate_divide")},
    {"binary TruncateMod", applied("truncate_mod")},
    {"binary Xor", logical("boolean_xor")},
};

}  // namespace
}  // namespace ndops::samediff
