// ND4J's rarer maps of each element. They are composed, which costs passes but no kernels.

#include <cmath>
#include <numbers>

#include "ops/reduce/axes.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {
namespace {

OpBuilder formula(std::string_view name, DTypeSet dtypes) {
  OpBuilder builder(name);
  uses_index_helpers(builder)
      .family("elementwise")
      .input("x", "The values.")
      .output("result", "The shape of x.")
      .allow("x", dtypes)
      .same("result", "x")
      .shape_function([](ShapeContext& op) {
        op.set_output("result", op.input("x").dtype, op.input("x").shape);
      });
  return builder;
}

/// Applies binary ops to a tensor and a number of its dtype.
struct WithNumber : Steps {
  using Steps::Steps;
  Tensor apply(std::string_view name, const Tensor& x, double y, const Tensor& output = {}) const {
    return (*this)(name, {x, number(y, x.dtype())}, {}, output);
  }
};

}  // namespace

/// Stands for DECLARE_OP, DECLARE_TYPES and DECLARE_SHAPE_FN.
#define DECLARE_FORMULA(name, dtypes) static OpBuilder ndops_op_##name = formula(#name, dtypes)

DECLARE_FORMULA(one_minus, kNumbers)
    .alias("oneminus")
    .doc("Computes 1 - x.")
    .composed_of({"reverse_subtract"});
OP_IMPL(one_minus) {
  WithNumber{op}.apply("reverse_subtract", op.input("x"), 1, op.output("result"));
}

DECLARE_FORMULA(times_one_minus, kNumbers)
    .alias("timesoneminus")
    .doc("Computes x (1 - x).")
    .composed_of({"one_minus", "multiply"});
OP_IMPL(times_one_minus) {
  const Steps run(op);
  run("multiply", {op.input("x"), run("one_minus", {op.input("x")})}, {}, op.output("result"));
}

DECLARE_FORMULA(precise_gelu, kFloats)
    .family("activation")
    .doc(
        "Computes x (1 + tanh(sqrt(2 / pi) (x + (0.044715 x)^3))) / 2, as ND4J does.\n\n"
        "The usual tanh form, which gelu offers, does not cube the coefficient. This is for models "
        "that ND4J trained.")
    .composed_of({"multiply", "add", "cube", "sigmoid"});
OP_IMPL(precise_gelu) {
  const WithNumber run(op);
  const Tensor x = widened(op.launch(), op.input("x"));
  const Tensor inner = run("add", {x, run("cube", {run.apply("multiply", x, 0.044715)})});
  // (1 + tanh(z)) / 2 is sigmoid(2 z).
  const Tensor twice = run.apply("multiply", inner, std::sqrt(8 / std::numbers::pi));
  deliver(op, "result", run("multiply", {x, run("sigmoid", {twice})}));
}

DECLARE_FORMULA(stabilize, kFloats)
    .doc("Limits x so that |k x| is at most 3.79297773665, libnd4j's cutoff.")
    .attr("k", 1.0, "The factor that x is about to get.")
    .composed_of({"clip"});
OP_IMPL(stabilize) {
  const double limit = 3.79297773665 / std::abs(op.attr<double>("k"));
  Steps{op}("clip", {op.input("x")}, {{"min", -limit}, {"max", limit}}, op.output("result"));
}

DECLARE_FORMULA(set_range, kFloats)
    .alias("setrange")
    .doc(
        "Keeps the elements from min to max, and maps the others to floor(x (max - min)) + min, "
        "as ND4J does.\n\nFor the range from 0 to 1, sigmoid(x) stands in for x there. To limit "
        "elements to a range, use clip.")
    .attr("min", 0.0, "The least value that is kept.")
    .attr("max", 1.0, "The greatest value that is kept.")
    .composed_of({"greater_equal", "less_equal", "boolean_and", "sigmoid", "multiply", "floor",
                  "add", "select"});
OP_IMPL(set_range) {
  const WithNumber run(op);
  const Tensor& x = op.input("x");
  const double min = op.attr<double>("min");
  const double max = op.attr<double>("max");
  const Tensor inside =
      run("boolean_and", {run.apply("greater_equal", x, min), run.apply("less_equal", x, max)});
  const Tensor scaled =
      min == 0 && max == 1 ? run("sigmoid", {x}) : run.apply("multiply", x, max - min);
  run("select", {inside, x, run.apply("add", run("floor", {scaled}), min)}, {},
      op.output("result"));
}

DECLARE_OP(axpy)
    .family("linalg")
    .doc("Computes alpha x + y.")
    .input("x", "The values that are scaled.")
    .input("y", "The values that are added. The two broadcast together.")
    .attr("alpha", 1.0, "The factor.")
    .attribute_input("alpha")
    .output("result", "The shape to which x and y broadcast.")
    .composed_of({"multiply", "add"});

DECLARE_TYPES(axpy) {
  uses_index_helpers(types).allow("x", kFloats).same("y", "x").same("result", "x");
}

DECLARE_SHAPE_FN(axpy) {
  op.set_output("result", op.input("x").dtype,
                broadcast_shapes(op.input("x").shape, op.input("y").shape));
}

OP_IMPL(axpy) {
  const WithNumber run(op);
  const Tensor scaled =
      run.apply("multiply", widened(op.launch(), op.input("x")), op.attr<double>("alpha"));
  fill_through(op.launch(), op.output("result"), scaled.dtype(),
               [&](const Tensor& result) { run("add", {scaled, op.input("y")}, {}, result); });
}

}  // namespace ndops
