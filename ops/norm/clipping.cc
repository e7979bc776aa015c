// Ops that scale tensors down until a norm is within a limit.

#include "ops/reduce/axes.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {
namespace {

void declare_limit(OpBuilder& types) {
  uses_index_helpers(types)
      .family("norm")
      .required_attr<double>("limit", "The greatest norm; not negative.")
      .allow("x", kFloats)
      .composed_of({"less_equal", "divide", "select", "multiply"});
}

void require_limit(const OpArguments& op) {
  const double limit = op.attr<double>("limit");
  REQUIRE_TRUE(limit >= 0, "limit must not be negative, got {}", limit);
}

OpBuilder clipping(std::string_view name) {
  OpBuilder builder(name);
  declare_limit(builder.input("x", "The values."));
  builder.attribute_input("limit")
      .attr("axes", IntList{}, "The axes that each norm covers; none given means all.")
      .attribute_input("axes")
      .output("result", "The shape of x.")
      .same("result", "x")
      .composed_of({"reduce_norm2"})
      .shape_function([](ShapeContext& op) {
        const TensorSpec& x = op.input("x");
        require_limit(op);
        chosen_axes(op, x.rank());
        op.set_output("result", x.dtype, x.shape);
      });
  return builder;
}

/// min(1, limit / norms).
Tensor factors(const Steps& run, const Tensor& norms, double limit) {
  const Tensor most = run.number(limit, norms.dtype());
  return run("select", {run("less_equal", {norms, most}), run.number(1, norms.dtype()),
                        run("divide", {most, norms})});
}

void scale_into(const OpContext& op, const Tensor& x, const Tensor& factor, const Tensor& output) {
  fill_through(op.launch(), output, factor.dtype(),
               [&](const Tensor& result) { Steps{op}("multiply", {x, factor}, {}, result); });
}

void clip_norms(OpContext& op, double limit) {
  const Steps run(op);
  const Tensor x = widened(op.launch(), op.input("x"));
  const Tensor norms =
      run("reduce_norm2", {x}, {{"axes", op.attr<IntList>("axes")}, {"keep_dims", true}});
  scale_into(op, x, factors(run, norms, limit), op.output("result"));
}

}  // namespace

static OpBuilder ndops_op_clip_by_norm =
    clipping("clip_by_norm")
        .alias("clipbynorm")
        .doc("Scales x down where its Euclidean norm along some axes is over a limit.");
OP_IMPL(clip_by_norm) {
  clip_norms(op, op.attr<double>("limit"));
}

static OpBuilder ndops_op_clip_by_average_norm =
    clipping("clip_by_average_norm")
        .alias("clipbyavgnorm")
        .doc(
            "Scales x down where its Euclidean norm along some axes, divided by the number of "
            "elements, is over a limit.");
OP_IMPL(clip_by_average_norm) {
  const Shape& shape = op.input("x").shape();
  clip_norms(op, op.attr<double>("limit") * reduced_count(shape, chosen_axes(op, shape.size())));
}

DECLARE_OP(clip_by_global_norm)
    .doc("Scales tensors down alike if the Euclidean norm of all their elements is over a limit.")
    .variadic_input("x", "Tensors of one dtype and any shapes.")
    .variadic_output("results", "One for each of x, and last a scalar: the norm before.")
    .composed_of({"reduce_sqnorm", "add", "sqrt"});

DECLARE_TYPES(clip_by_global_norm) {
  declare_limit(types);
  types.same("results", "x");
}

DECLARE_SHAPE_FN(clip_by_global_norm) {
  require_limit(op);
  const DType dtype = op.input("x").dtype;
  for (int k = 0; k < op.input_count("x"); ++k) {
    const TensorSpec& x = op.input("x", k);
    REQUIRE_TRUE(x.dtype == dtype, "x must have one dtype, got {} and {}", dtype, x.dtype);
    op.set_output("results", dtype, x.shape);
  }
  op.set_output("results", dtype, {});
}

OP_IMPL(clip_by_global_norm) {
  const Steps run(op);
  const int count = op.input_count("x");
  Tensor squares = run.number(0, summing_dtype(op.input("x").dtype()));
  for (int k = 0; k < count; ++k) {
    squares = run("add", {squares, run("reduce_sqnorm", {widened(op.launch(), op.input("x", k))})});
  }
  const Tensor norm = run("sqrt", {squares});
  const Tensor factor = factors(run, norm, op.attr<double>("limit"));
  for (int k = 0; k < count; ++k) scale_into(op, op.input("x", k), factor, op.output("results", k));
  deliver(op, "results", norm, count);
}

}  // namespace ndops
