// Ops that pick elements by their values, so that the data decides the size of the result.

#include "core/slots/selection.h"

#include <limits>
#include <utility>

#include "ops/create/counting.h"
#include "ops/index/indices.h"
#include "ops/staging.h"

namespace ndops {
namespace {

void declare_matching(OpBuilder& types) {
  types.attr("dtype", DType::int64, "The dtype of the outputs but values.");
  types.one_of({DType::int32, DType::int64}).helper(helpers::match_rows);
  uses_index_helpers(types).allow("x", kAllDTypes).same("values", "x").allow("indices", kIndices);
}

/// What helpers::match_rows says of the slices of a tensor along an axis.
struct Matches {
  Tensor order;
  Tensor firsts;
};

Matches match_slices(const LaunchContext& context, const Tensor& x, int axis, bool equal_nan) {
  const int64_t count = x.dim(axis);
  Matches matches{Tensor::empty(DType::int64, {count}, context.device),
                  Tensor::empty(DType::int64, {count}, context.device)};
  if (count == 0) return matches;
  Shape axes{axis};
  for (int other = 0; other < x.rank(); ++other) {
    if (other != axis) axes.push_back(other);
  }
  DType dtype = kFloats.contains(x.dtype()) ? DType::float64 : DType::int64;
  if (x.dtype() == DType::uint64 || x.dtype() == DType::string) dtype = x.dtype();
  const Tensor rows = as_dense(context, x.permute(axes), dtype).reshape({count, x.size() / count});
  helpers::match_rows(context, rows, equal_nan, matches.order, matches.firsts);
  return matches;
}

void set_indices(OpContext& op, std::string_view name, const Tensor& indices) {
  op.set_output(name, as_dense(op.launch(), indices, op.attr<DType>("dtype")));
}

void require_indices_fit(const OpArguments& op, int64_t size) {
  REQUIRE_TRUE(
      op.attr<DType>("dtype") == DType::int64 || size <= std::numeric_limits<int32_t>::max(),
      "{} slices do not fit int32 indices; set dtype to int64", size);
}

/// The shape of x with `size` in place of the axes that the mask covers.
Shape masked_shape(const OpArguments& op, int axis, int64_t size) {
  const Shape& x = op.input("x").shape;
  return joined(joined(sizes_between(x, 0, axis), {size}),
                sizes_between(x, axis + op.input("mask").rank(), x.size()));
}

}  // namespace

DECLARE_OP(nonzero)
    .alias("Where")
    .family("index")
    .doc("Lists the indices of the elements that are not zero, in row-major order.")
    .input("x", "The values. NaN is not zero.")
    .output("result", "[count, rank of x].");

DECLARE_TYPES(nonzero) {
  uses_index_helpers(types).allow("x", kNumbersAndBool).allow("result", {DType::int64});
}

DECLARE_SHAPE_FN(nonzero) {
  op.set_output("result", DType::int64, {kUnknownSize, op.input("x").rank()});
}

OP_IMPL(nonzero) {
  const Tensor& x = op.input("x");
  const auto allocate = [&](int64_t count) {
    return op.allocate_output("result", {count, x.rank()});
  };
  if (x.size() == 0) {
    allocate(0);
  } else {
    helpers::nonzero(op.launch(), as_dense(op.launch(), x, DType::boolean), allocate);
  }
}

DECLARE_OP(boolean_mask)
    .alias("compress")
    .family("index")
    .doc("Keeps the slices for which a mask is true.")
    .input("x", "The values.")
    .input("mask",
           "Has the sizes of one or more axes of x. A vector may be shorter, to drop the rest.")
    .attr("axis", 0, "The first axis that the mask covers; a negative one counts from the end.")
    .output("result", "The shape of x, with one axis in place of those of the mask.");

DECLARE_TYPES(boolean_mask) {
  uses_index_helpers(types).allow("x", kAllDTypes).allow("mask", {DType::boolean});
  types.same("result", "x");
}

DECLARE_SHAPE_FN(boolean_mask) {
  const TensorSpec& x = op.input("x");
  const TensorSpec& mask = op.input("mask");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  const int end = axis + mask.rank();
  REQUIRE_TRUE(mask.rank() == 1 || (mask.rank() > 1 && end <= x.rank() &&
                                    sizes_between(x.shape, axis, end) == mask.shape),
               "the mask {} does not cover axes of {} from {} on", mask.shape, x.shape, axis);
  op.set_output("result", x.dtype, masked_shape(op, axis, kUnknownSize));
}

OP_IMPL(boolean_mask) {
  const Tensor x = op.contiguous_input("x");
  const Tensor& mask = op.input("mask");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  const int64_t size = count_between(x.shape(), axis, axis + mask.rank());
  const Tensor kept = true_positions(op.launch(), mask);
  gather_into(op.launch(), x.reshape(masked_shape(op, axis, size)), axis, kept,
              mask.size() > size ? IndexCheck::needed : IndexCheck::done,
              op.allocate_output("result", masked_shape(op, axis, kept.size())));
}

DECLARE_OP(unique)
    .alias("unique_with_counts")
    .family("index")
    .doc("Finds the distinct elements of a vector, or the distinct slices along an axis.")
    .input("x", "The values, of rank 1 or more. The two zeros are equal.")
    .attr("axis", 0, "A negative one counts from the end.")
    .attr("sorted", false,
          "Whether they come in ascending order, with NaN last, instead of as they first occur.")
    .attr("equal_nan", true, "Whether one NaN equals another.")
    .attribute_input("axis")
    .output("values", "The distinct slices.")
    .output("inverse", "For each slice of x, its place in values.")
    .output("counts", "For each of values, how often it occurs.")
    .output("indices", "For each of values, where it first occurs.")
    .composed_of({"concat", "equal", "subtract"});

DECLARE_TYPES(unique) {
  declare_matching(types);
  types.allow("inverse", kIndices).allow("counts", kIndices);
}

DECLARE_SHAPE_FN(unique) {
  Shape shape = op.input("x").shape;
  const int axis = normalize_axis(op.attr<int64_t>("axis"), shape.size());
  const int64_t size = std::exchange(shape[axis], kUnknownSize);
  require_indices_fit(op, size);
  op.set_output("values", op.input("x").dtype, shape);
  op.set_output("inverse", op.attr<DType>("dtype"), {size});
  op.set_output("counts", op.attr<DType>("dtype"), {kUnknownSize});
  op.set_output("indices", op.attr<DType>("dtype"), {kUnknownSize});
}

OP_IMPL(unique) {
  const LaunchContext& context = op.launch();
  const Tensor& x = op.input("x");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  const int64_t size = x.dim(axis);
  const auto [order, firsts] = match_slices(context, x, axis, op.attr<bool>("equal_nan"));

  // In sorted order, equal slices make runs, each of which starts with the one that occurs first.
  const Tensor is_first = call("equal", {firsts, counting(context, size)}, {}, context)[0];
  const Tensor starts = true_positions(context, gathered(context, is_first, 0, order));
  const Tensor sorted_firsts = gathered(context, order, 0, starts);
  const Tensor indices =
      op.attr<bool>("sorted") ? sorted_firsts : true_positions(context, is_first);
  const int64_t count = indices.size();

  // Spreads a number for each distinct slice over `size` places, to be read at first occurrences.
  const auto by_first = [&](const Tensor& places, const Tensor& numbers, const Tensor& wanted) {
    const Tensor table = Tensor::empty(DType::int64, {size}, context.device);
    scatter_into(context, places, numbers, ScatterReduction::none, table);
    return gathered(context, table, 0, wanted);
  };
  const Tensor edges = call("concat", {starts, counting(context, 1, size)}, {}, context)[0];
  const Tensor lengths =
      call("subtract", {edges.slice(0, 1, count), edges.slice(0, 0, count)}, {}, context)[0];
  op.set_output("values", gathered(context, x, axis, indices));
  set_indices(op, "inverse", by_first(indices, counting(context, count), firsts));
  set_indices(op, "counts", by_first(sorted_firsts, lengths, indices));
  set_indices(op, "indices", indices);
}

DECLARE_OP(listdiff)
    .family("index")
    .doc("Keeps the elements of one vector that another lacks, in order and with repeats.")
    .input("x", "A vector.")
    .input("y", "A vector of the values to remove. NaN equals nothing.")
    .output("values", "What is left of x.")
    .output("indices", "The places of those in x.")
    .composed_of({"concat", "greater_equal"});

DECLARE_TYPES(listdiff) {
  declare_matching(types);
  types.same("y", "x");
}

DECLARE_SHAPE_FN(listdiff) {
  const TensorSpec& x = op.input("x");
  REQUIRE_TRUE(x.rank() == 1 && op.input("y").rank() == 1,
               "x and y must be vectors, got the shapes {} and {}", x.shape, op.input("y").shape);
  require_indices_fit(op, x.shape[0]);
  op.set_output("values", x.dtype, {kUnknownSize});
  op.set_output("indices", op.attr<DType>("dtype"), {kUnknownSize});
}

OP_IMPL(listdiff) {
  const LaunchContext& context = op.launch();
  const Tensor& x = op.input("x");
  const Tensor& y = op.input("y");
  // With y in front, an element stays if the first that equals it lies past y.
  const Tensor both = call("concat", {y, x}, {}, context)[0];
  const Tensor firsts = match_slices(context, both, 0, false).firsts.slice(0, y.size(), x.size());
  const Tensor kept = true_positions(
      context, call("greater_equal", {firsts, counting(context, 1, y.size())}, {}, context)[0]);
  op.set_output("values", gathered(context, x, 0, kept));
  set_indices(op, "indices", kept);
}

}  // namespace ndops
