// Ops that write to the elements that indices name. Updates of one element apply in their row-major
// order, on every device and any number of threads.

#include "core/slots/shortcuts.h"
#include "core/strides.h"
#include "ops/index/indices.h"
#include "ops/staging.h"

namespace ndops {
namespace {

constexpr std::string_view kReductionDoc =
    "How an update meets the element, in row-major order. With none, the last one replaces it.";

void declare_scattering(OpBuilder& types, DTypeSet dtypes) {
  types.output("result", "A copy of x with the updates.").in_place("x");
  uses_index_helpers(types).allow("x", dtypes).allow("indices", kIndexTypes);
  types.same("updates", "x").same("result", "x");
}

void declare_row_scatter(OpBuilder& types, DTypeSet dtypes) {
  types.family("index")
      .input("x", "The values.")
      .input("indices", "Of any shape: places along the first axis, from the end if negative.")
      .input("updates", "Broadcasts to the shape of indices followed by that of a row of x.");
  declare_scattering(types, dtypes);
}

void declare_tuple_scatter(OpBuilder& types, DTypeSet dtypes) {
  types.family("index")
      .input("x", "The values.")
      .input("indices",
             "[..., depth]: tuples that index the first depth axes, from the end if negative.")
      .input("updates", "Broadcasts to the shape that gather_nd gives for x and indices.");
  declare_scattering(types, dtypes);
}

/// Indices of slices of a target: a grid of tuples, each of which indexes its first `depth` axes.
struct Slices {
  Shape grid;
  int depth;

  Shape updates_shape(const Shape& target) const {
    return joined(grid, sizes_between(target, depth, target.size()));
  }
};

Slices rows_of(const OpArguments& op) {
  REQUIRE_TRUE(op.input("x").rank() > 0, "x must have an axis to index, but is a scalar");
  return {op.input("indices").shape, 1};
}

Slices tuples_of(const OpArguments& op, const Shape& target) {
  const Shape& indices = op.input("indices").shape;
  const int depth = tuple_depth(indices, target.size());
  return {sizes_between(indices, 0, indices.size() - 1), depth};
}

Slices tuples_of(const OpArguments& op) {
  return tuples_of(op, op.input("x").shape);
}

void set_result(ShapeContext& op, const Slices& slices, const Shape& target) {
  const TensorSpec& updates = op.input("updates");
  try {
    require_broadcasts_to(updates.shape, slices.updates_shape(target));
  } catch (Error& error) {
    error.add_place("updates");
    throw;
  }
  op.set_output("result", updates.dtype, target);
}

ScatterReduction checked_reduction(const OpArguments& op) {
  const auto reduction = op.attr<ScatterReduction>("reduction");
  REQUIRE_TRUE(reduction == ScatterReduction::none || op.input("x").dtype != DType::string,
               "strings take no reduction, got {}", op.attr<std::string>("reduction"));
  return reduction;
}

void require_divisors(const OpContext& op, ScatterReduction reduction) {
  const Tensor& updates = op.input("updates");
  if (reduction != ScatterReduction::divide || kFloats.contains(updates.dtype())) return;
  const Tensor nonzero =
      true_positions(op.launch(), as_dense(op.launch(), updates, DType::boolean));
  REQUIRE_TRUE(nonzero.size() == updates.size(), "integer division by zero");
}

/// Every refusal comes before the first write, since the result may be x itself.
void scatter_slices(OpContext& op, const Tensor& initial, const Slices& slices,
                    ScatterReduction reduction) {
  const Tensor& result = op.output("result");
  const Tensor places = locate(op.launch(), dense_indices(op), {1, element_count(slices.grid), 1},
                               sizes_between(result.shape(), 0, slices.depth));
  require_divisors(op, reduction);
  result.copy_from(initial, op.launch());
  scatter_into(op.launch(), places,
               op.input("updates").broadcast_to(slices.updates_shape(result.shape())), reduction,
               result);
}

}  // namespace

DECLARE_OP(scatter_update)
    .alias("scatter_upd")
    .alias("ScatterUpdate")
    .alias("scatterupdate")
    .doc("Replaces the rows that indices name, or merges updates into them.")
    .attr("reduction", ScatterReduction::none, kReductionDoc);

DECLARE_TYPES(scatter_update) {
  declare_row_scatter(types, kAllDTypes);
}

DECLARE_SHAPE_FN(scatter_update) {
  checked_reduction(op);
  set_result(op, rows_of(op), op.input("x").shape);
}

OP_IMPL(scatter_update) {
  scatter_slices(op, op.input("x"), rows_of(op), checked_reduction(op));
}

DECLARE_OP(scatter_nd_update)
    .doc(
        "Replaces the elements or slices that tuples of indices name, or merges updates into them.")
    .attr("reduction", ScatterReduction::none, kReductionDoc);

DECLARE_TYPES(scatter_nd_update) {
  declare_tuple_scatter(types, kAllDTypes);
}

DECLARE_SHAPE_FN(scatter_nd_update) {
  checked_reduction(op);
  set_result(op, tuples_of(op), op.input("x").shape);
}

OP_IMPL(scatter_nd_update) {
  scatter_slices(op, op.input("x"), tuples_of(op), checked_reduction(op));
}

/// Follows DECLARE_OP for one of the two ops above with a fixed reduction.
#define FIXED_SCATTER(name, declare, slices_of, reduction)                         \
  DECLARE_TYPES(name) {                                                            \
    declare(types, kNumbers);                                                      \
  }                                                                                \
  DECLARE_SHAPE_FN(name) {                                                         \
    set_result(op, slices_of(op), op.input("x").shape);                            \
  }                                                                                \
  OP_IMPL(name) {                                                                  \
    scatter_slices(op, op.input("x"), slices_of(op), ScatterReduction::reduction); \
  }

DECLARE_OP(scatter_add).alias("ScatterAdd").doc("Adds updates to the rows that indices name.");
FIXED_SCATTER(scatter_add, declare_row_scatter, rows_of, add)

DECLARE_OP(scatter_sub)
    .alias("ScatterSub")
    .doc("Subtracts updates from the rows that indices name.");
FIXED_SCATTER(scatter_sub, declare_row_scatter, rows_of, subtract)

DECLARE_OP(scatter_mul)
    .alias("ScatterMul")
    .doc("Multiplies the rows that indices name by updates.");
FIXED_SCATTER(scatter_mul, declare_row_scatter, rows_of, multiply)

DECLARE_OP(scatter_div).alias("ScatterDiv").doc("Divides the rows that indices name by updates.");
FIXED_SCATTER(scatter_div, declare_row_scatter, rows_of, divide)

DECLARE_OP(scatter_max).alias("ScatterMax").doc("Raises the rows that indices name to updates.");
FIXED_SCATTER(scatter_max, declare_row_scatter, rows_of, max)

DECLARE_OP(scatter_min).alias("ScatterMin").doc("Lowers the rows that indices name to updates.");
FIXED_SCATTER(scatter_min, declare_row_scatter, rows_of, min)

DECLARE_OP(scatter_nd_add).doc("Adds updates to the slices that tuples of indices name.");
FIXED_SCATTER(scatter_nd_add, declare_tuple_scatter, tuples_of, add)

DECLARE_OP(scatter_nd_sub).doc("Subtracts updates from the slices that tuples of indices name.");
FIXED_SCATTER(scatter_nd_sub, declare_tuple_scatter, tuples_of, subtract)

#undef FIXED_SCATTER

DECLARE_OP(scatter_nd)
    .family("index")
    .doc("Adds updates into a tensor of zeros, at the slices that tuples of indices name.")
    .input("indices",
           "[..., depth]: tuples that index the first depth axes, from the end if negative.")
    .input("updates", "Broadcasts to the shape that gather_nd gives for the result and indices.")
    .required_attr<IntList>("shape", "The result's shape.")
    .attribute_input("shape")
    .output("result", "The sums. For bools, whether any update is true.");

DECLARE_TYPES(scatter_nd) {
  uses_index_helpers(types).allow("indices", kIndexTypes).allow("updates", kNumbersAndBool);
  types.same("result", "updates");
}

DECLARE_SHAPE_FN(scatter_nd) {
  const Shape shape(op.attr<IntList>("shape"));
  element_count(shape);
  set_result(op, tuples_of(op, shape), shape);
}

OP_IMPL(scatter_nd) {
  const TensorSpec& result = op.output_spec("result");
  scatter_slices(op, scalar_of(result.dtype, 0), tuples_of(op, result.shape),
                 ScatterReduction::add);
}

DECLARE_OP(scatter_elements)
    .family("index")
    .doc("Writes single elements along an axis: for axis 1, `x[i][indices[i][j]] = updates[i][j]`.")
    .input("x", "The values.")
    .input("indices",
           "Of x's rank, and no larger along the other axes. A negative one counts from the end.")
    .input("updates", "The shape of indices.")
    .attr("axis", 0, "A negative one counts from the end.")
    .attr("reduction", ScatterReduction::none, kReductionDoc);

DECLARE_TYPES(scatter_elements) {
  declare_scattering(types, kAllDTypes);
}

DECLARE_SHAPE_FN(scatter_elements) {
  const ElementIndices checked(op);
  checked_reduction(op);
  REQUIRE_TRUE(op.input("updates").shape == op.input("indices").shape,
               "updates {} must have the shape of indices {}", op.input("updates").shape,
               op.input("indices").shape);
  op.set_output("result", op.input("x").dtype, op.input("x").shape);
}

OP_IMPL(scatter_elements) {
  const ElementIndices indices(op);
  const LaunchContext& context = op.launch();
  const Tensor& x = op.input("x");
  // The shortcut refuses an index only when it gets there, which must not spoil x.
  if (helpers::scatter_in_rows.serves(context.device.type) && indices.stay_in_rows(x) &&
      checked_reduction(op) == ScatterReduction::none && !op.output("result").overlaps(x) &&
      op.input("updates").shape() == op.input("indices").shape()) {
    return helpers::scatter_in_rows(
        context, as_rows(context, x), as_rows(context, dense_indices(op)),
        as_rows(context, op.input("updates")), as_rows(context, op.output("result")));
  }
  const Tensor places = indices.places(op);
  require_divisors(op, checked_reduction(op));
  op.output("result").copy_from(op.input("x"), op.launch());
  const Tensor reached = indices.reach(op.output("result"));
  const Tensor dense = reached.contiguous(op.launch());
  scatter_into(op.launch(), places, op.input("updates"), checked_reduction(op), dense);
  reached.copy_from(dense, op.launch());
}

}  // namespace ndops
