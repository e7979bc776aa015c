// Reductions, both legacy and custom.

#include <limits>
#include <numbers>

#include "formats/samediff/rules/conditions.h"

namespace ndops::samediff {
namespace {

/// How a node reduces, wherever its kind keeps that.
class Reduction {
 public:
  explicit Reduction(const Node& node) : node_(node) {
    const Operation& operation = node.operation();
    const bool is_custom = operation.type == OpType::custom;
    const bool has_bools =
        operation.type != OpType::reduce_pair && operation.type != OpType::summary;
    if (node.property("isComplex", 0) != 0)
      unsupported("distances between all pairs are not supported");

    axes_ = node.optional_input(operation.type == OpType::reduce_pair ? 2 : 1);
    if (!axes_.defined()) axes_ = node.integers(is_custom ? operation.integers : operation.axes);
    if (node.known_integers(axes_) == IntList{std::numeric_limits<int32_t>::max()}) {
      axes_ = node.integers({});
    }
    keep_dims_ = is_custom ? node.float_arg(0, 0) != 0 : node.property("keepDims", 0) != 0;
    if (has_bools) keep_dims_ = node.bool_arg(0, keep_dims_);
  }

  Value operator()(std::string_view op, Value x, Attributes attributes = {}) const {
    attributes.push_back({"keep_dims", keep_dims_});
    if (node_.property("isEmptyReduce", 0) == 0) return node_.op(op, {x, axes_}, attributes);
    attributes.push_back({"all_if_no_axes", false});
    return node_.op(op, {x}, attributes);
  }

  Value sum(Value x) const { return (*this)("reduce_sum", x); }

 private:
  const Node& node_;
  Value axes_;
  bool keep_dims_ = false;
};

using Formula = std::function<Value(const Node& node, const Reduction& reduce)>;

Rules::Rule formula(Formula apply) {
  return [apply = std::move(apply)](Node& node) { node.set_output(apply(node, Reduction(node))); };
}

/// Reduces x, or what `map` makes of its elements.
Rules::Rule of_values(std::string_view op, std::string_view map = "") {
  return formula([=](const Node& node, const Reduction& reduce) {
    return reduce(op, map.empty() ? node.input(0) : node.op(map, {node.input(0)}));
  });
}

Rules::Rule of_floats(std::string_view op, std::string_view map = "") {
  return formula([=](const Node& node, const Reduction& reduce) {
    return reduce(op, map.empty() ? node.float_input(0) : node.op(map, {node.float_input(0)}));
  });
}

Rules::Rule of_bools(std::string_view op) {
  return formula([op](const Node& node, const Reduction& reduce) {
    return reduce(op, node.cast(node.input(0), DType::boolean));
  });
}

Rules::Rule spread(std::string_view op) {
  return formula([op](const Node& node, const Reduction& reduce) {
    const bool is_corrected = node.operation().type == OpType::custom
                                  ? node.bool_arg(1, node.float_arg(1, 0) != 0)
                                  : node.property("biasCorrected", 1) != 0;
    return reduce(op, node.float_input(0), {{"bias_corrected", is_corrected}});
  });
}

Rules::Rule count_of(std::string_view comparison_with_zero) {
  return formula([=](const Node& node, const Reduction& reduce) {
    const Value x = node.input(0);
    return reduce.sum(
        node.cast(node.op(comparison_with_zero, {x, node.scalar_like(0, x)}), DType::int64));
  });
}

Value count_matches(const Node& node, const Reduction& reduce) {
  return reduce.sum(node.cast(meets_condition(node, node.input(0), 1), DType::int64));
}

/// -1 where nothing matches.
Rules::Rule index_of_match(bool last) {
  return formula([last](const Node& node, const Reduction& reduce) {
    const Value matches = meets_condition(node, node.input(0), 1);
    const Value index = reduce("argmax", node.cast(matches, DType::int32), {{"last", last}});
    return node.op("select", {reduce("reduce_any", matches), index, node.integer(-1)});
  });
}

Value entropy(const Node& node, const Reduction& reduce) {
  const Value x = node.float_input(0);
  return node.op("neg", {reduce.sum(node.op("multiply", {x, node.op("log", {x})}))});
}

Value entropy_in_bits(const Node& node, const Reduction& reduce) {
  const Value nats = entropy(node, reduce);
  return node.op("multiply", {nats, node.scalar_like(std::numbers::log2e, nats)});
}

Value p_norm(const Node& node, const Reduction& reduce) {
  const Value x = node.op("abs", {node.float_input(0)});
  const double p = node.float_arg(0);
  const Value sum = reduce.sum(node.op("pow", {x, node.scalar_like(p, x)}));
  return node.op("pow", {sum, node.scalar_like(1 / p, x)});
}

Value pairwise(const Node& node, std::string_view op) {
  return node.op(op, {node.float_input(0), node.float_input(1)});
}

Rules::Rule of_pairs(std::string_view op, std::string_view combine) {
  return formula([=](const Node& node, const Reduction& reduce) {
    return reduce(op, node.cast(pairwise(node, combine), node.dtype(node.float_input(0))));
  });
}

Value cosine(const Node& node, const Reduction& reduce) {
  const Value norms = node.op("multiply", {reduce("reduce_norm2", node.float_input(0)),
                                           reduce("reduce_norm2", node.float_input(1))});
  return node.op("divide", {reduce.sum(pairwise(node, "multiply")), norms});
}

Value jaccard(const Node& node, const Reduction& reduce) {
  return node.op("divide",
                 {reduce.sum(pairwise(node, "minimum")), reduce.sum(pairwise(node, "maximum"))});
}

Rules::Rule one_minus(Formula similarity) {
  return formula([similarity = std::move(similarity)](const Node& node, const Reduction& reduce) {
    const Value value = similarity(node, reduce);
    return node.op("subtract", {node.scalar_like(1, value), value});
  });
}

void moments(Node& node) {
  const Reduction reduce(node);
  const Value x = node.float_input(0);
  node.set_outputs({reduce("reduce_mean", x), reduce("reduce_variance", x)});
}

void normalize_moments(Node& node) {
  const Value mean = node.op("divide", {node.float_input(1), node.input(0)});
  const Value mean_square = node.op("divide", {node.float_input(2), node.input(0)});
  node.set_outputs({node.op("add", {mean, node.scalar_like(node.float_arg(0, 0), mean)}),
                    node.op("subtract", {mean_square, node.op("square", {mean})})});
}

/// Applies an op that keeps the shape along all the elements, in row-major order.
Value along_all(const Node& node, std::string_view op, Value x, const Attributes& attributes = {}) {
  const Value flat = node.op(op, {node.op("reshape", {x}, {{"shape", -1}})}, attributes);
  return node.op("reshape_as", {flat, x});
}

/// Marks the first of the largest elements.
void is_max(Node& node) {
  const IntList axes =
      node.input_count() > 1 ? node.required_integers(node.input(1), "the axes") : node.int_args();
  if (axes.size() > 1) unsupported("more than one axis is not supported");
  const Value x = node.cast(node.input(0), DType::float64);
  const Value marks =
      axes.empty() ? along_all(node, "hardmax", x) : node.op("hardmax", {x}, {{"axis", axes[0]}});
  node.set_output(node.cast(marks, DType::boolean));
}

Rules::Rule cumulative(std::string_view op) {
  return [op](Node& node) {
    const Attributes attributes{{"exclusive", node.int_arg(0, 0) != 0},
                                {"reverse", node.int_arg(1, 0) != 0}};
    const Value x = node.input(0);
    const size_t axes = node.int_args(2).size();
    if (axes > 1) unsupported("more than one axis is not supported");
    if (axes == 1 || node.input_count() > 1) {
      return node.emit(op, {x, node.input_or_int_arg(1, 2)}, attributes);
    }
    node.set_output(along_all(node, op, x, attributes));
  };
}

void zero_fraction(Node& node) {
  const Value x = node.input(0);
  const Value is_zero = node.op("equal", {x, node.scalar_like(0, x)});
  node.emit("reduce_mean", {node.cast(is_zero, DType::float64)});
}

/// Compares each element with the next, in row-major order.
Rules::Rule is_ordered(std::string_view comparison) {
  return [comparison](Node& node) {
    const Value flat = node.op("reshape", {node.input(0)}, {{"shape", -1}});
    const auto part = [&](int64_t begin, int64_t end) {
      return node.op("strided_slice", {flat}, {{"begin", begin}, {"end", end}});
    };
    const Value later = part(1, std::numeric_limits<int64_t>::max());
    node.emit("reduce_all", {node.op(comparison, {part(0, -1), later})});
  };
}

const Rules::Registration kRules{
    {"argamax", of_values("argmax", "abs")},
    {"argamin", of_values("argmin", "abs")},
    {"argmax", of_values("argmax")},
    {"argmin", of_values("argmin")},
    {"cumprod", cumulative("cumprod")},
    {"cumsum", cumulative("cumsum")},
    {"is_non_decreasing", is_ordered("less_equal")},
    {"is_strictly_increasing", is_ordered("less")},
    {"ismax", is_max},
    {"moments", moments},
    {"normalize_moments", normalize_moments},
    {"reduce_logsumexp", of_floats("reduce_logsumexp")},
    {"reduce_max", of_values("reduce_max")},
    {"reduce_mean", of_floats("reduce_mean")},
    {"reduce_min", of_values("reduce_min")},
    {"reduce_norm1", of_floats("reduce_norm1")},
    {"reduce_norm2", of_floats("reduce_norm2")},
    {"reduce_norm_max", of_floats("reduce_norm_max")},
    {"reduce_prod", of_values("reduce_prod")},
    {"reduce_sqnorm", of_floats("reduce_sqnorm")},
    {"reduce_stdev", spread("reduce_stdev")},
    {"reduce_sum", of_values("reduce_sum")},
    {"reduce_variance", spread("reduce_variance")},
    {"zero_fraction", zero_fraction},

    {"reduce AMax", of_values("reduce_max", "abs")},
    {"reduce AMean", of_floats("reduce_mean", "abs")},
    {"reduce AMin", of_values("reduce_min", "abs")},
    {"reduce ASum", of_values("reduce_sum", "abs")},
    {"reduce All", of_bools("reduce_all")},
    {"reduce Any", of_bools("reduce_any")},
    {"reduce CosineDistance", one_minus(cosine)},
    {"reduce CosineSimilarity", formula(cosine)},
    {"reduce CountNonZero", count_of("not_equal")},
    {"reduce CountZero", count_of("equal")},
    {"reduce Dot", of_pairs("reduce_sum", "multiply")},
    {"reduce Entropy", formula(entropy)},
    {"reduce EuclideanDistance", of_pairs("reduce_norm2", "subtract")},
    {"reduce FirstIndex", index_of_match(false)},
    {"reduce IndexAbsoluteMax", of_values("argmax", "abs")},
    {"reduce IndexAbsoluteMin", of_values("argmin", "abs")},
    {"reduce IndexMax", of_values("argmax")},
    {"reduce IndexMin", of_values("argmin")},
    {"reduce IsInf", of_floats("reduce_any", "is_inf")},
    {"reduce IsNan", of_floats("reduce_any", "is_nan")},
    {"reduce JaccardDistance", one_minus(jaccard)},
    {"reduce LastIndex", index_of_match(true)},
    {"reduce LogEntropy", formula([](const Node& node, const Reduction& reduce) {
       return node.op("log", {entropy(node, reduce)});
     })},
    {"reduce ManhattanDistance", of_pairs("reduce_norm1", "subtract")},
    {"reduce MatchCondition", formula(count_matches)},
    {"reduce Max", of_values("reduce_max")},
    {"reduce Mean", of_floats("reduce_mean")},
    {"reduce Min", of_values("reduce_min")},
    {"reduce Norm1", of_floats("reduce_norm1")},
    {"reduce Norm2", of_floats("reduce_norm2")},
    {"reduce NormFrobenius", of_floats("reduce_norm2")},
    {"reduce NormMax", of_floats("reduce_norm_max")},
    {"reduce NormP", formula(p_norm)},
    {"reduce Prod", of_values("reduce_prod")},
    {"reduce ShannonEntropy", formula(entropy_in_bits)},
    {"reduce SimpleHammingDistance", of_pairs("reduce_mean", "not_equal")},
    {"reduce SquaredNorm", of_floats("reduce_sqnorm")},
    {"reduce Sum", of_values("reduce_sum")},
    {"reduce SummaryStatsStandardDeviation", spread("reduce_stdev")},
    {"reduce SummaryStatsVariance", spread("reduce_variance")},
};

}  // namespace
}  // namespace ndops::samediff
