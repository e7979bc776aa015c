// Reductions, both legacy and custom.

#include <array>
#include <cmath>
#include <limits>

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

  Value operator()(std::string_view op, Values inputs, Attributes attributes = {}) const {
    attributes.push_back({"keep_dims", keep_dims_});
    if (node_.property("isEmptyReduce", 0) == 0) {
      inputs.push_back(axes_);
    } else {
      attributes.push_back({"all_if_no_axes", false});
    }
    return node_.op(op, inputs, attributes);
  }

 private:
  const Node& node_;
  Value axes_;
  bool keep_dims_ = false;
};

using ReductionFormula = std::function<Value(const Node& node, const Reduction& reduce)>;

Rules::Rule reduction_formula(ReductionFormula apply) {
  return [apply = std::move(apply)](Node& node) { node.set_output(apply(node, Reduction(node))); };
}

Rules::Rule of_values(std::string_view op) {
  return reduction_formula(
      [op](const Node& node, const Reduction& reduce) { return reduce(op, {node.input(0)}); });
}

/// Reduces x, or what `map` makes of its elements.
Rules::Rule of_floats(std::string_view op, std::string_view map = "") {
  return reduction_formula([=](const Node& node, const Reduction& reduce) {
    return reduce(op, {map.empty() ? node.float_input(0) : node.op(map, {node.float_input(0)})});
  });
}

Rules::Rule of_bools(std::string_view op) {
  return reduction_formula([op](const Node& node, const Reduction& reduce) {
    return reduce(op, {node.cast(node.input(0), DType::boolean)});
  });
}

Rules::Rule of_pairs(std::string_view op) {
  return reduction_formula([op](const Node& node, const Reduction& reduce) {
    return reduce(op, {node.float_input(0), node.float_input(1)});
  });
}

Rules::Rule of_matches(std::string_view op) {
  return reduction_formula([op](const Node& node, const Reduction& reduce) {
    return reduce(op, {node.input(0)}, condition_of(node, 1));
  });
}

/// Whether any element meets the condition, with 0 as the value.
Rules::Rule any_is(const char* condition) {
  return reduction_formula([condition](const Node& node, const Reduction& reduce) {
    return reduce("reduce_any",
                  {node.op("meets_condition", {node.input(0)}, {{"condition", condition}})});
  });
}

Rules::Rule spread(std::string_view op) {
  return reduction_formula([op](const Node& node, const Reduction& reduce) {
    const bool is_corrected = node.operation().type == OpType::custom
                                  ? node.bool_arg(1, node.float_arg(1, 0) != 0)
                                  : node.property("biasCorrected", 1) != 0;
    return reduce(op, {node.float_input(0)}, {{"bias_corrected", is_corrected}});
  });
}

Value p_norm(const Node& node, const Reduction& reduce) {
  return reduce("norm", {node.float_input(0)}, {{"p", node.float_arg(0)}});
}

Value all_close(const Node& node, const Reduction& reduce) {
  const FloatList& floats = node.operation().floats;
  REQUIRE_TRUE(!floats.empty(), "it needs its tolerance");
  return reduce("all_close", {node.float_input(0), node.float_input(1)},
                {{"epsilon", floats.back()}});
}

/// The float argument is a mode: Frobenius, Euclidean, 1, 2 or the largest magnitude.
void norm(Node& node) {
  constexpr auto kPowers = std::to_array<double>({2, 2, 1, 2, INFINITY});
  const double mode = node.float_arg(0);
  if (!(mode >= 0 && mode < kPowers.size())) unsupported("the mode {} is not supported", mode);
  node.emit("norm", {node.float_input(0), node.input_or_int_args(1)},
            {{"p", kPowers[static_cast<size_t>(mode)]}});
}

/// SameDiff gives this node a bool result, whatever its input.
void is_max(Node& node) {
  const Value marks = node.op("is_max", {node.input(0), node.input_or_int_args(1)});
  node.set_output(node.cast(marks, DType::boolean));
}

void moments(Node& node) {
  const Reduction reduce(node);
  const Value x = node.float_input(0);
  node.set_outputs({reduce("reduce_mean", {x}), reduce("reduce_variance", {x})});
}

void normalize_moments(Node& node) {
  const Value sum = node.float_input(1);
  node.emit("normalize_moments", {node.input(0), sum, node.cast(node.input(2), node.dtype(sum))},
            {{"shift", node.float_arg(0, 0)}});
}

/// A shift changes no sum, and only comes back as a fourth output.
void sufficient_statistics(Node& node) {
  Values results = node.ops("sufficient_statistics", {node.float_input(0), node.input(1)});
  for (const double shift : node.operation().floats) {
    results.push_back(node.scalar_like(shift, results[0]));
  }
  node.set_outputs(results);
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
    // Along all the elements, in row-major order.
    node.emit("reshape_as",
              {node.op(op, {node.op("reshape", {x}, {{"shape", -1}})}, attributes), x});
  };
}

const Rules::Registration kReductionsRules{
    {"argamax", of_values("argamax")},
    {"argamin", of_values("argamin")},
    {"argmax", of_values("argmax")},
    {"argmin", of_values("argmin")},
    {"cumprod", cumulative("cumprod")},
    {"cumsum", cumulative("cumsum")},
    {"is_non_decreasing", direct("is_non_decreasing")},
    {"is_numeric_tensor", direct("is_numeric_tensor")},
    {"is_strictly_increasing", direct("is_strictly_increasing")},
    {"ismax", is_max},
    {"moments", moments},
    {"norm", norm},
    {"normalize_moments", normalize_moments},
    {"percentile", direct("percentile", {"axes...", "q interpolation keep_dims"})},
    {"reduce AMax", of_values("reduce_norm_max")},
    {"reduce AMean", of_floats("reduce_abs_mean")},
    {"reduce AMin", of_values("reduce_abs_min")},
    {"reduce ASum", of_values("reduce_norm1")},
    {"reduce All", of_bools("reduce_all")},
    {"reduce Any", of_bools("reduce_any")},
    {"reduce CosineDistance", of_pairs("cosine_distance")},
    {"reduce CosineSimilarity", of_pairs("cosine_similarity")},
    {"reduce CountNonZero", of_values("count_nonzero")},
    {"reduce CountZero", of_values("count_zero")},
    {"reduce Dot", of_pairs("reduce_dot")},
    {"reduce Entropy", of_floats("entropy")},
    {"reduce EqualsWithEps", reduction_formula(all_close)},
    {"reduce EuclideanDistance", of_pairs("euclidean_distance")},
    {"reduce FirstIndex", of_matches("first_index")},
    {"reduce IndexAbsoluteMax", of_values("argamax")},
    {"reduce IndexAbsoluteMin", of_values("argamin")},
    {"reduce IndexMax", of_values("argmax")},
    {"reduce IndexMin", of_values("argmin")},
    {"reduce IsFinite", of_floats("reduce_all", "is_finite")},
    {"reduce IsInf", of_floats("has_inf")},
    {"reduce IsInfOrNan", any_is("not_finite")},
    {"reduce IsNan", of_floats("has_nan")},
    {"reduce IsNegative", any_is("less")},
    {"reduce IsPositive", any_is("greater")},
    {"reduce JaccardDistance", of_pairs("jaccard_distance")},
    {"reduce LastIndex", of_matches("last_index")},
    {"reduce LogEntropy", of_floats("log_entropy")},
    {"reduce ManhattanDistance", of_pairs("manhattan_distance")},
    {"reduce MatchCondition", of_matches("count_matches")},
    {"reduce Max", of_values("reduce_max")},
    {"reduce Mean", of_floats("reduce_mean")},
    {"reduce Min", of_values("reduce_min")},
    {"reduce Norm1", of_floats("reduce_norm1")},
    {"reduce Norm2", of_floats("reduce_norm2")},
    {"reduce NormFrobenius", of_floats("reduce_norm2")},
    {"reduce NormMax", of_floats("reduce_norm_max")},
    {"reduce NormP", reduction_formula(p_norm)},
    {"reduce Prod", of_values("reduce_prod")},
    {"reduce ShannonEntropy", of_floats("shannon_entropy")},
    {"reduce SimpleHammingDistance", of_pairs("hamming_distance")},
    {"reduce SquaredNorm", of_floats("reduce_sqnorm")},
    {"reduce Sum", of_values("reduce_sum")},
    {"reduce SummaryStatsStandardDeviation", spread("reduce_stdev")},
    {"reduce SummaryStatsVariance", spread("reduce_variance")},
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
    {"sufficient_statistics", sufficient_statistics},
    {"zero_fraction", direct("zero_fraction")},
};

}  // namespace
}  // namespace ndops::samediff
