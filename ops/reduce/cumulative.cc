// Running sums and products.

#include "core/slots/elementwise.h"
#include "core/slots/reduce.h"
#include "ops/reduce/axes.h"
#include "ops/staging.h"

namespace ndops {
namespace {

int axis_of(const OpArguments& op) {
  return normalize_axis(op.attr<int64_t>("axis"), op.input("x").rank());
}

OpBuilder cumulative_op(std::string_view name, std::string_view totals) {
  OpBuilder builder(name);
  builder.family("reduce")
      .doc(fmt::format("Gives the running {} along an axis.\n\n"
                       "Floats are carried in float64, and integers wrap around.",
                       totals))
      .input("x", "The values.")
      .attr("axis", 0, "The axis to run along.")
      .attribute_input("axis")
      .attr("exclusive", false, "Whether each result leaves out its own element.")
      .attr("reverse", false, "Whether to run from the end of the axis to its start.")
      .output("result", "The shape of x.")
      .allow("x", kNumbers)
      .same("result", "x")
      .in_place("x")
      .helper(helpers::accumulate)
      .helper(helpers::convert)
      .shape_function([](ShapeContext& op) {
        axis_of(op);
        op.set_output("result", op.input("x").dtype, op.input("x").shape);
      });
  return builder;
}

void accumulate(OpContext& op, Fold fold) {
  const Tensor& x = op.input("x");
  const DType dtype = folding_dtype(x.dtype());
  const Tensor lines = as_dense(op.launch(), x, dtype).reshape(lines_along(x.shape(), axis_of(op)));
  fill_through(op.launch(), op.output("result"), dtype, [&](const Tensor& result) {
    helpers::accumulate(op.launch(), {fold, op.attr<bool>("exclusive"), op.attr<bool>("reverse")},
                        lines, result);
  });
}

}  // namespace

static OpBuilder ndops_op_cumsum = cumulative_op("cumsum", "sums");
OP_IMPL(cumsum) {
  accumulate(op, Fold::sum);
}

static OpBuilder ndops_op_cumprod = cumulative_op("cumprod", "products");
OP_IMPL(cumprod) {
  accumulate(op, Fold::product);
}

}  // namespace ndops
