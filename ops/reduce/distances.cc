// Reductions of two tensors' elements, pair by pair.

#include "ops/reduce/reduction_op.h"
#include "ops/staging.h"

namespace ndops {
namespace {

void set_result(ShapeContext& op, DType dtype) {
  require_input_broadcasts(op, "y", op.input("x").shape);
  op.set_output("result", dtype, shape_after_reduction(op));
}

OpBuilder pair_reduction(std::string_view name) {
  OpBuilder builder = reduction_inputs(name, kFloats, "The other values, which broadcast to x.");
  builder.output("result", kReducedShapeDoc);
  return builder;
}

OpBuilder distance(std::string_view name) {
  OpBuilder builder = pair_reduction(name);
  builder.same("result", "x").shape_function([](ShapeContext& op) {
    set_result(op, op.input("x").dtype);
  });
  return builder;
}

struct Pairs {
  explicit Pairs(const OpContext& source)
      : op(source),
        run(source),
        x(widened(op.launch(), op.input("x"))),
        y(widened(op.launch(), op.input("y")).broadcast_to(x.shape())) {}

  Tensor reduced(std::string_view combine, std::string_view reduce) const {
    return reduced_like(op, reduce, run(combine, {x, y}));
  }
  Tensor cosine() const {
    const Tensor lengths =
        run("multiply", {reduced_like(op, "reduce_norm2", x), reduced_like(op, "reduce_norm2", y)});
    return run("divide", {reduced("multiply", "reduce_sum"), lengths});
  }
  Tensor one_minus(const Tensor& values) const {
    return run("subtract", {run.number(1, values.dtype()), values});
  }

  const OpContext& op;
  Steps run;
  Tensor x;
  Tensor y;
};

}  // namespace

/// Stands for DECLARE_OP, DECLARE_TYPES and DECLARE_SHAPE_FN.
#define DECLARE_DISTANCE(name) static OpBuilder ndops_op_##name = distance(#name)

DECLARE_DISTANCE(reduce_dot)
    .doc("Adds up the products x y along some axes.")
    .composed_of({"multiply", "reduce_sum"});
OP_IMPL(reduce_dot) {
  deliver(op, "result", Pairs(op).reduced("multiply", "reduce_sum"));
}

DECLARE_DISTANCE(manhattan_distance)
    .alias("manhattan")
    .doc("Adds up |x - y| along some axes.")
    .composed_of({"subtract", "reduce_norm1"});
OP_IMPL(manhattan_distance) {
  deliver(op, "result", Pairs(op).reduced("subtract", "reduce_norm1"));
}

DECLARE_DISTANCE(euclidean_distance)
    .alias("euclidean")
    .doc("Takes the square root of the sum of (x - y)^2 along some axes.")
    .composed_of({"subtract", "reduce_norm2"});
OP_IMPL(euclidean_distance) {
  deliver(op, "result", Pairs(op).reduced("subtract", "reduce_norm2"));
}

DECLARE_DISTANCE(cosine_similarity)
    .alias("cosinesimilarity")
    .doc("Gives the cosine of the angle between x and y along some axes; NaN if one is all zeros.")
    .composed_of({"reduce_dot", "reduce_norm2", "divide"});
OP_IMPL(cosine_similarity) {
  deliver(op, "result", Pairs(op).cosine());
}

DECLARE_DISTANCE(cosine_distance)
    .alias("cosinedistance")
    .doc("Gives 1 less the cosine_similarity along some axes.")
    .composed_of({"cosine_similarity", "subtract"});
OP_IMPL(cosine_distance) {
  const Pairs pairs(op);
  deliver(op, "result", pairs.one_minus(pairs.cosine()));
}

DECLARE_DISTANCE(jaccard_distance)
    .alias("jaccarddistance")
    .doc("Computes 1 - sum(min(x, y)) / sum(max(x, y)) along some axes.")
    .composed_of({"minimum", "maximum", "reduce_sum", "divide", "subtract"});
OP_IMPL(jaccard_distance) {
  const Pairs pairs(op);
  const Tensor shared = pairs.run(
      "divide", {pairs.reduced("minimum", "reduce_sum"), pairs.reduced("maximum", "reduce_sum")});
  deliver(op, "result", pairs.one_minus(shared));
}

DECLARE_DISTANCE(hamming_distance)
    .alias("hammingdistance")
    .doc("Gives the share of the elements along some axes in which x and y differ.")
    .composed_of({"not_equal", "reduce_mean"});
OP_IMPL(hamming_distance) {
  const Pairs pairs(op);
  const Tensor differs = pairs.run("not_equal", {pairs.x, pairs.y});
  deliver(op, "result",
          reduced_like(op, "reduce_mean", as_dtype(op.launch(), differs, pairs.x.dtype())));
}

static OpBuilder ndops_op_all_close =
    pair_reduction("all_close")
        .alias("equals_with_eps")
        .doc(
            "Tests that |x - y| is at most epsilon max(1, |x|, |y|) all along some axes.\n\n"
            "An infinity is close to itself alone, and NaN to nothing.")
        .attr("epsilon", 1e-5, "The absolute tolerance, and the relative one.")
        .allow("result", {DType::boolean})
        .composed_of({"abs", "maximum", "subtract", "divide", "less_equal", "equal", "boolean_or",
                      "reduce_all"});

DECLARE_SHAPE_FN(all_close) {
  set_result(op, DType::boolean);
}

OP_IMPL(all_close) {
  const Pairs pairs(op);
  const Steps& run = pairs.run;
  const Tensor larger = run("maximum", {run("abs", {pairs.x}), run("abs", {pairs.y})});
  const Tensor error = run("divide", {run("abs", {run("subtract", {pairs.x, pairs.y})}),
                                      run("maximum", {larger, run.number(1, larger.dtype())})});
  const Tensor near =
      run("less_equal", {error, run.number(op.attr<double>("epsilon"), error.dtype())});
  deliver(
      op, "result",
      reduced_like(op, "reduce_all", run("boolean_or", {near, run("equal", {pairs.x, pairs.y})})));
}

}  // namespace ndops
