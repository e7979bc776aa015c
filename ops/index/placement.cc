// Ops that build a tensor by putting each value in the place that an index gives.

#include <algorithm>

#include "ops/create/counting.h"
#include "ops/index/indices.h"
#include "ops/shape/view_op.h"
#include "ops/staging.h"

namespace ndops {
namespace {

void fill_with(const OpContext& op, const Tensor& target, double value) {
  target.copy_from(scalar_of(target.dtype(), value), op.launch());
}

/// The least size of an axis that has all the input's indices, none of which may be negative.
int64_t size_for(const OpContext& op, std::string_view name) {
  const Bounds bounds = bounds_of(op.launch(), op.input(name));
  REQUIRE_TRUE(bounds.lowest >= 0, "{} must not be negative, got {}", name, bounds.lowest);
  return checked_add(bounds.highest, 1);
}

void require_leading_axes(const OpArguments& op, std::string_view name) {
  const Shape& x = op.input("x").shape;
  const Shape& leading = op.input(name).shape;
  REQUIRE_TRUE(leading.size() <= x.size() && sizes_between(x, 0, leading.size()) == leading,
               "the shape of x {} must start with that of {} {}", x, name, leading);
}

/// `rows`, then the axes of x that follow those of the input `name`.
Shape rows_of_x(const OpArguments& op, std::string_view name, int64_t rows) {
  const Shape& x = op.input("x").shape;
  return joined({rows}, sizes_between(x, op.input(name).rank(), x.size()));
}

}  // namespace

DECLARE_OP(invert_permutation)
    .alias("InvertPermutation")
    .family("index")
    .doc("Gives the permutation that undoes another: `result[x[i]] = i`.")
    .input("x", "A vector with each of 0 to its size - 1 once.")
    .output("result", "The shape of x.");

DECLARE_TYPES(invert_permutation) {
  uses_index_helpers(types).allow("x", kIndices).same("result", "x");
}

DECLARE_SHAPE_FN(invert_permutation) {
  const TensorSpec& x = op.input("x");
  REQUIRE_TRUE(x.rank() == 1, "x must be a vector, got the shape {}", x.shape);
  op.set_output("result", x.dtype, x.shape);
}

OP_IMPL(invert_permutation) {
  const LaunchContext& context = op.launch();
  const Tensor& x = op.input("x");
  const int64_t needed = size_for(op, "x");
  if (needed > x.size()) refuse_index(needed - 1, x.size());
  const Tensor inverse = Tensor::empty(DType::int64, x.shape(), x.device());
  fill_with(op, inverse, -1);
  scatter_into(context, as_dense(context, x, DType::int64), counting(context, x.size()),
               ScatterReduction::none, inverse);
  REQUIRE_TRUE(bounds_of(context, inverse).lowest >= 0, "x is no permutation: it repeats an index");
  convert_into(context, inverse, op.output("result"));
}

DECLARE_OP(dynamic_partition)
    .family("index")
    .doc("Deals the slices of a tensor out to several, keeping their order.")
    .input("x", "The values. Its shape starts with that of partitions.")
    .input("partitions", "For each slice, the output that takes it, from 0 to count - 1.")
    .required_attr<int64_t>("count", "The number of outputs.")
    .variadic_output("result", "For each partition, its slices along a first axis.")
    .composed_of({"equal"});

DECLARE_TYPES(dynamic_partition) {
  uses_index_helpers(types).allow("x", kAllDTypes).allow("partitions", kIndexTypes);
  types.same("result", "x");
}

DECLARE_SHAPE_FN(dynamic_partition) {
  const auto count = op.attr<int64_t>("count");
  REQUIRE_TRUE(count >= 1 && count <= kMaxParts, "count must be from 1 to {}, got {}", kMaxParts,
               count);
  require_leading_axes(op, "partitions");
  for (int64_t i = 0; i < count; ++i) {
    op.set_output("result", op.input("x").dtype, rows_of_x(op, "partitions", kUnknownSize));
  }
}

OP_IMPL(dynamic_partition) {
  const LaunchContext& context = op.launch();
  const auto count = op.attr<int64_t>("count");
  const int64_t needed = size_for(op, "partitions");
  REQUIRE_TRUE(needed <= count, "partition {} is not among the {}", needed - 1, count);
  const Tensor& partitions = op.input("partitions");
  const Tensor rows =
      op.contiguous_input("x").reshape(rows_of_x(op, "partitions", partitions.size()));
  const Tensor numbers = counting(context, count);
  for (int i = 0; i < count; ++i) {
    const Tensor chosen = call("equal", {partitions, numbers.select(0, i)}, {}, context)[0];
    op.set_output("result", gathered(context, rows, 0, true_positions(context, chosen)), i);
  }
}

DECLARE_OP(dynamic_stitch)
    .family("index")
    .doc(
        "Puts each slice of a tensor in the row that its index names.\n\n"
        "To undo dynamic_partition, concat the parts and their indices first.")
    .input("indices", "Not negative. Of two slices for one row, the later stays.")
    .input("x", "The values. Its shape starts with that of indices.")
    .output("result", "Rows up to the highest index, with zeros in those that none names.");

DECLARE_TYPES(dynamic_stitch) {
  uses_index_helpers(types).allow("indices", kIndexTypes).allow("x", kAllDTypes);
  types.same("result", "x");
}

DECLARE_SHAPE_FN(dynamic_stitch) {
  require_leading_axes(op, "indices");
  op.set_output("result", op.input("x").dtype, rows_of_x(op, "indices", kUnknownSize));
}

OP_IMPL(dynamic_stitch) {
  const Tensor& result =
      op.allocate_output("result", rows_of_x(op, "indices", size_for(op, "indices")));
  fill_with(op, result, 0);
  scatter_into(op.launch(), as_dense(op.launch(), op.input("indices"), DType::int64), op.input("x"),
               ScatterReduction::none, result);
}

DECLARE_OP(confusion_matrix)
    .family("index")
    .doc("Counts how often each class is taken for each other.")
    .input("labels", "The true classes, from 0.")
    .input("predictions", "The predicted classes, in the shape of labels.")
    .optional_input("weights",
                    "What each prediction counts for, converted to dtype. Without it, 1.")
    .attr("classes", 0, "The number of classes; 0 means up to the highest that occurs.")
    .attr("dtype", DType::int64, "The result's dtype.")
    .attribute_input("classes")
    .output("result", "[classes, classes]: a row for each label, a column for each prediction.")
    .composed_of({"stack"});

DECLARE_TYPES(confusion_matrix) {
  uses_index_helpers(types).allow("labels", kIndexTypes).same("predictions", "labels");
  types.allow("weights", kNumbersAndBool).allow("result", kNumbers);
}

DECLARE_SHAPE_FN(confusion_matrix) {
  const Shape& shape = op.input("labels").shape;
  for (const char* name : {"predictions", "weights"}) {
    REQUIRE_TRUE(!op.has_input(name) || op.input(name).shape == shape,
                 "{} {} must have the shape of labels {}", name, op.input(name).shape, shape);
  }
  const auto classes = op.attr<int64_t>("classes");
  REQUIRE_TRUE(classes >= 0, "classes must not be negative, got {}", classes);
  const int64_t size = classes == 0 ? kUnknownSize : classes;
  op.set_output("result", op.attr<DType>("dtype"), {size, size});
}

OP_IMPL(confusion_matrix) {
  const LaunchContext& context = op.launch();
  const Tensor& labels = op.input("labels");
  const int64_t needed = std::max(size_for(op, "labels"), size_for(op, "predictions"));
  const int64_t classes = op.attr<int64_t>("classes") == 0 ? needed : op.attr<int64_t>("classes");
  const Tensor pairs = call("stack", {labels, op.input("predictions")}, {{"axis", -1}}, context)[0];
  const Tensor places = locate(context, as_dense(context, pairs, DType::int64),
                               {1, labels.size(), 1}, {classes, classes});
  const Tensor& result = op.allocate_output("result", {classes, classes});
  const Tensor weights = op.has_input("weights")
                             ? as_dense(context, op.input("weights"), result.dtype())
                             : scalar_of(result.dtype(), 1).to(context.device, context);
  fill_with(op, result, 0);
  scatter_into(context, places, weights.broadcast_to(labels.shape()), ScatterReduction::add,
               result);
}

DECLARE_OP(max_unpool)
    .family("index")
    .doc("Puts the maxima of a pooling back where they came from, with zeros elsewhere.")
    .input("x", "The maxima.")
    .input("indices", "For each, its row-major position in the whole result, batch included.")
    .required_attr<IntList>("shape", "The result's shape: that of the pooling's input.")
    .attribute_input("shape")
    .output("result", "Of two maxima for one position, it has the later.");

DECLARE_TYPES(max_unpool) {
  uses_index_helpers(types).allow("x", kNumbers).allow("indices", kIndexTypes).same("result", "x");
}

DECLARE_SHAPE_FN(max_unpool) {
  const TensorSpec& x = op.input("x");
  const Shape shape(op.attr<IntList>("shape"));
  element_count(shape);
  REQUIRE_TRUE(op.input("indices").shape == x.shape, "indices {} must have the shape of x {}",
               op.input("indices").shape, x.shape);
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(max_unpool) {
  const Tensor& x = op.input("x");
  const Tensor& result = op.output("result");
  const Tensor places = locate(op.launch(), dense_indices(op), {1, x.size(), 1}, {result.size()});
  fill_with(op, result, 0);
  scatter_into(op.launch(), places, x, ScatterReduction::none, result);
}

}  // namespace ndops
