// Ops that order the elements along an axis.

#include "core/slots/sort.h"

#include "core/slots/elementwise.h"
#include "core/slots/shortcuts.h"
#include "ops/reduce/axes.h"
#include "ops/staging.h"

namespace ndops {
namespace {

OpBuilder sorting_op(std::string_view name, std::string_view summary) {
  OpBuilder builder(name);
  builder.family("sort")
      .doc(fmt::format("{}\n\nEqual elements keep their order, and NaN is the largest value.",
                       summary))
      .input("x", "The values.")
      .attr("axis", -1, "The axis to order.")
      .allow("x", kNumbersAndBool)
      .helper(helpers::sort_rows)
      .helper(helpers::convert)
      .helper(helpers::copy);
  return builder;
}

int sorted_axis(const OpArguments& op) {
  return normalize_axis(op.attr<int64_t>("axis"), op.input("x").rank());
}

int64_t length_of(const OpArguments& op) {
  return op.input("x").dim(sorted_axis(op));
}

/// The first `count` elements of each line in order, and their indices, with the axis moved last.
struct Sorted {
  Sorted(const OpContext& op, int64_t count, bool descending)
      : context(op.launch()), axis(AxisSet().set(sorted_axis(op))) {
    const DType dtype = folding_dtype(op.input("x").dtype());
    const Tensor x = as_dense(context, with_axes_last(op.input("x"), axis), dtype);
    const int64_t rows = x.size() / x.dim(-1);
    values = Tensor::empty(dtype, {rows, count}, context.device);
    indices = Tensor::empty(DType::int64, {rows, count}, context.device);
    helpers::sort_rows(context, x.reshape({rows, x.dim(-1)}), descending, values, indices);
  }

  /// Writes `rows` to `output`, whose axis is where x has it.
  void deliver(const Tensor& rows, const Tensor& output) const {
    const Tensor target = with_axes_last(output, axis);
    target.copy_from(as_dense(context, rows, output.dtype()).reshape(target.shape()), context);
  }

  const LaunchContext& context;
  AxisSet axis;
  Tensor values;
  Tensor indices;
};

constexpr std::string_view kDescendingDoc = "Whether the largest comes first.";

}  // namespace

static OpBuilder ndops_op_sort = sorting_op("sort", "Sorts the elements along an axis.")
                                     .attr("descending", false, kDescendingDoc)
                                     .output("result", "The shape of x.")
                                     .same("result", "x");

DECLARE_SHAPE_FN(sort) {
  sorted_axis(op);
  op.set_output("result", op.input("x").dtype, op.input("x").shape);
}

OP_IMPL(sort) {
  const LaunchContext& context = op.launch();
  const Tensor& x = op.input("x");
  const int64_t length = length_of(op);
  const bool descending = op.attr<bool>("descending");
  if (!helpers::sort_values.serves(context.device.type) ||
      folding_dtype(x.dtype()) != DType::float32 || length > helpers::kLongestValueSort) {
    const Sorted sorted(op, length, descending);
    return sorted.deliver(sorted.values, op.output("result"));
  }
  const AxisSet axis = AxisSet().set(sorted_axis(op));
  const Shape rows{x.size() / length, length};
  const Tensor lines = as_dense(context, with_axes_last(x, axis), DType::float32).reshape(rows);
  fill_through(context, with_axes_last(op.output("result"), axis), DType::float32,
               [&](const Tensor& sorted) {
                 helpers::sort_values(context, lines, descending, sorted.reshape(rows));
               });
}

static OpBuilder ndops_op_argsort =
    sorting_op("argsort", "Gives the indices that would sort the elements along an axis.")
        .attr("descending", false, kDescendingDoc)
        .attr("dtype", DType::int64, kIndexDTypeDoc)
        .output("indices", "The shape of x.")
        .allow("indices", kIndices);

DECLARE_SHAPE_FN(argsort) {
  op.set_output("indices", index_dtype(op, length_of(op)), op.input("x").shape);
}

OP_IMPL(argsort) {
  const Sorted sorted(op, length_of(op), op.attr<bool>("descending"));
  sorted.deliver(sorted.indices, op.output("indices"));
}

static OpBuilder ndops_op_top_k =
    sorting_op("top_k", "Takes the k largest or smallest elements along an axis, best first.")
        .attr("k", 1, "How many to take, at most the size of the axis.")
        .attribute_input("k")
        .attr("largest", true, "Whether to take the largest, or else the smallest.")
        .attr("dtype", DType::int64, kIndexDTypeDoc)
        .output("values", "The shape of x, with k along the axis.")
        .output("indices", "Of each value along the axis.")
        .same("values", "x")
        .allow("indices", kIndices);

DECLARE_SHAPE_FN(top_k) {
  const int64_t k = op.attr<int64_t>("k");
  REQUIRE_TRUE(k >= 0 && k <= length_of(op), "k must be from 0 to the axis's size, {}, got {}",
               length_of(op), k);
  Shape shape = op.input("x").shape;
  shape[sorted_axis(op)] = k;
  op.set_output("values", op.input("x").dtype, shape);
  op.set_output("indices", index_dtype(op, length_of(op)), shape);
}

OP_IMPL(top_k) {
  const Sorted sorted(op, op.attr<int64_t>("k"), op.attr<bool>("largest"));
  sorted.deliver(sorted.values, op.output("values"));
  sorted.deliver(sorted.indices, op.output("indices"));
}

static OpBuilder ndops_op_nth_element =
    sorting_op("nth_element", "Takes the element that a sort along an axis would put at index n.")
        .required_attr<int64_t>("n", "Counts from 0.")
        .attribute_input("n")
        .attr("descending", false, kDescendingDoc)
        .output("result", "The shape of x without the axis.")
        .same("result", "x");

DECLARE_SHAPE_FN(nth_element) {
  const int64_t n = op.attr<int64_t>("n");
  REQUIRE_TRUE(n >= 0 && n < length_of(op), "n must be an index into {} elements, got {}",
               length_of(op), n);
  const TensorSpec& x = op.input("x");
  op.set_output("result", x.dtype, reduced_shape(x.shape, AxisSet().set(sorted_axis(op)), false));
}

OP_IMPL(nth_element) {
  const int64_t n = op.attr<int64_t>("n");
  const Sorted sorted(op, n + 1, op.attr<bool>("descending"));
  sorted.deliver(sorted.values.select(1, n),
                 op.output("result").reshape(reduced_shape(op.input("x").shape(), sorted.axis)));
}

}  // namespace ndops
