// ND4J's attention, which has the features before the time and gives its weights too.

#include <cmath>

#include "ops/recurrent/recurrence.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {
namespace {

void declare_mask_and_results(OpBuilder& types,
                              std::initializer_list<std::string_view> same_as_queries) {
  uses_index_helpers(types)
      .family("attention")
      .optional_input("mask", "[batch, k]: 1 for the keys that count, and 0 for the others.")
      .attr("scaled", true, "Whether the scores are divided by the square root of the depth.")
      .allow("queries", kFloats)
      .allow("mask", kNumbersAndBool)
      .composed_of({"matmul", "multiply", "add", "subtract", "softmax"});
  for (const std::string_view port : same_as_queries) types.same(port, "queries");
}

Tensor wide_input(const OpContext& op, std::string_view name) {
  return widened(op.launch(), op.input(name));
}

/// Delivers the weights, and returns the weighted values.
Tensor attend(OpContext& op, const Tensor& queries, const Tensor& keys, const Tensor& values) {
  const Steps run(op);
  const auto number = [&](double value) { return run.number(value, keys.dtype()); };
  const Tensor scores = run("matmul", {keys, queries}, {{"transpose_a", true}});
  if (op.attr<bool>("scaled")) {
    run("multiply", {scores, number(1 / std::sqrt(keys.dim(-2)))}, {}, scores);
  }
  if (op.has_input("mask")) {
    const Tensor mask = as_dtype(op.launch(), op.input("mask"), keys.dtype());
    Shape shape = Shape::filled(scores.rank(), 1);
    shape[0] = mask.dim(0);
    shape[shape.size() - 2] = mask.dim(1);
    const Tensor penalty = run("multiply", {run("subtract", {mask, number(1)}), number(1e9)});
    run("add", {scores, penalty.reshape(shape)}, {}, scores);
  }
  const Tensor weights = run("softmax", {scores}, {{"axis", -2}}, scores);
  deliver(op, "weights", weights);
  return run("matmul", {values, weights});
}

}  // namespace

DECLARE_OP(dot_product_attention)
    .doc(
        "Averages the values by softmax(keys^T queries), with the features before the time.\n\n"
        "Where the weights are not needed, attention is faster.")
    .input("queries", "[batch, depth, q], or with heads after the batch.")
    .input("keys", "[batch, depth, k], likewise.")
    .input("values", "[batch, features, k], likewise.")
    .output("result", "[batch, features, q], likewise.")
    .output("weights", "[batch, k, q], likewise.");

DECLARE_TYPES(dot_product_attention) {
  declare_mask_and_results(types, {"keys", "values", "result", "weights"});
}

DECLARE_SHAPE_FN(dot_product_attention) {
  const TensorSpec& queries = op.input("queries");
  const int rank = queries.rank();
  REQUIRE_TRUE((rank == 3 || rank == 4) && op.input("values").rank() == rank,
               "queries and values must both have rank 3 or 4, got the shapes {} and {}",
               queries.shape, op.input("values").shape);
  const Shape batch = sizes_between(queries.shape, 0, rank - 2);
  const int64_t features = op.input("values").dim(-2);
  const int64_t count = op.input("values").dim(-1);
  require_shape(op, "keys", joined(batch, {queries.dim(-2), count}), "[batch..., depth, k]");
  require_shape(op, "values", joined(batch, {features, count}), "[batch..., features, k]");
  require_shape(op, "mask", {batch[0], count}, "[batch, k]");
  op.set_output("result", queries.dtype, joined(batch, {features, queries.dim(-1)}));
  op.set_output("weights", queries.dtype, joined(batch, {count, queries.dim(-1)}));
}

OP_IMPL(dot_product_attention) {
  deliver(op, "result",
          attend(op, wide_input(op, "queries"), wide_input(op, "keys"), wide_input(op, "values")));
}

DECLARE_OP(multi_head_dot_product_attention)
    .doc("Projects the inputs for each head, applies dot_product_attention, and joins the heads.")
    .input("queries", "[batch, query features, q].")
    .input("keys", "[batch, key features, k].")
    .input("values", "[batch, value features, k].")
    .input("query_weights", "[heads, depth, query features].")
    .input("key_weights", "[heads, depth, key features].")
    .input("value_weights", "[heads, value depth, value features].")
    .input("output_weights", "[heads * value depth, outputs].")
    .output("result", "[batch, outputs, q].")
    .output("weights", "[batch, heads, k, q].");

DECLARE_TYPES(multi_head_dot_product_attention) {
  declare_mask_and_results(types, {"keys", "values", "query_weights", "key_weights",
                                   "value_weights", "output_weights", "result", "weights"});
}

DECLARE_SHAPE_FN(multi_head_dot_product_attention) {
  const auto shape_of = [&](std::string_view name, int rank) {
    const Shape& shape = op.input(name).shape;
    REQUIRE_TRUE(shape.size() == rank, "{} must have rank {}, got shape {}", name, rank, shape);
    return shape;
  };
  const Shape queries = shape_of("queries", 3);
  const Shape keys = shape_of("key_weights", 3);
  const Shape values = shape_of("value_weights", 3);
  const int64_t count = shape_of("keys", 3)[2];
  const int64_t outputs = shape_of("output_weights", 2)[1];
  const int64_t batch = queries[0];
  const int64_t heads = keys[0];
  require_shape(op, "keys", {batch, keys[2], count}, "[batch, key features, k]");
  require_shape(op, "values", {batch, values[2], count}, "[batch, value features, k]");
  require_shape(op, "query_weights", {heads, keys[1], queries[1]},
                "[heads, depth, query features]");
  require_shape(op, "value_weights", {heads, values[1], values[2]},
                "[heads, value depth, value features]");
  require_shape(op, "output_weights", {checked_multiply(heads, values[1]), outputs},
                "[heads * value depth, outputs]");
  require_shape(op, "mask", {batch, count}, "[batch, k]");
  op.set_output("result", op.input("queries").dtype, {batch, outputs, queries[2]});
  op.set_output("weights", op.input("queries").dtype, {batch, heads, count, queries[2]});
}

OP_IMPL(multi_head_dot_product_attention) {
  const Steps run(op);
  const auto project = [&](std::string_view input, std::string_view weights) {
    const Tensor x = wide_input(op, input);
    return run("matmul", {wide_input(op, weights),
                          x.reshape({x.dim(0), 1, x.dim(1), x.dim(2)}, op.launch())});
  };
  const Tensor heads = attend(op, project("queries", "query_weights"),
                              project("keys", "key_weights"), project("values", "value_weights"));
  const Tensor weights = wide_input(op, "output_weights");
  deliver(op, "result",
          run("matmul", {weights, heads.reshape({heads.dim(0), weights.dim(0), heads.dim(3)})},
              {{"transpose_a", true}}));
}

}  // namespace ndops
