#include "ops/reduce/reduction_op.h"

#include "ops/reduce/fold_axes.h"

namespace ndops {

OpBuilder reduction_inputs(std::string_view name, DTypeSet dtypes, std::string_view second) {
  OpBuilder builder = folding_op(name, "reduce");
  builder.input("x", "The values.").allow("x", dtypes);
  if (!second.empty()) builder.input("y", second).allow("y", dtypes);
  builder.attr("axes", IntList{}, "The axes to reduce; negative ones count from the end.")
      .attribute_input("axes")
      .attr("keep_dims", false, "Whether the reduced axes stay, with size 1.")
      .attr("all_if_no_axes", true,
            "Whether an empty list of axes means all of them. If not, it means none: each "
            "element is reduced on its own.");
  return builder;
}

OpBuilder reduction(std::string_view name, DTypeSet dtypes, Gives gives) {
  OpBuilder builder = reduction_inputs(name, dtypes);
  builder.output("result", kReducedShapeDoc);
  if (gives == Gives::same) {
    builder.same("result", "x").shape_function([](ShapeContext& op) {
      op.set_output("result", op.input("x").dtype, shape_after_reduction(op));
    });
  } else if (gives == Gives::boolean) {
    builder.allow("result", {DType::boolean}).shape_function([](ShapeContext& op) {
      op.set_output("result", DType::boolean, shape_after_reduction(op));
    });
  } else {
    builder.allow("result", {DType::int64}).shape_function([](ShapeContext& op) {
      op.set_output("result", DType::int64, shape_after_reduction(op));
    });
  }
  return builder;
}

AxisSet axes_of(const OpArguments& op) {
  return chosen_axes(op, op.input("x").rank(), op.attr<bool>("all_if_no_axes"));
}

int64_t count_of(const OpArguments& op) {
  return reduced_count(op.input("x").shape, axes_of(op));
}

Shape shape_after_reduction(const OpArguments& op) {
  return reduced_shape(op.input("x").shape, axes_of(op), op.attr<bool>("keep_dims"));
}

Tensor reduced_like(const OpContext& op, std::string_view name, const Tensor& values) {
  return Steps(op)(name, {values},
                   {{"axes", op.attr<IntList>("axes")},
                    {"keep_dims", true},
                    {"all_if_no_axes", op.attr<bool>("all_if_no_axes")}});
}

Tensor reduced_axes_as_one(const OpContext& op, const Tensor& values) {
  const Shape rest = reduced_shape(values.shape(), axes_of(op), false);
  return with_axes_last(values, axes_of(op)).reshape(joined(rest, {count_of(op)}), op.launch());
}

}  // namespace ndops
