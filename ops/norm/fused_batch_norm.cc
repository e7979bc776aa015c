#include "ops/recurrent/recurrence.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {

DECLARE_OP(fused_batch_norm)
    .family("norm")
    .doc(
        "Applies batch_norm with the batch's own moments, as in training, or with given ones.\n\n"
        "The batch's variance is uncorrected where it normalises, and corrected where it is given "
        "out.")
    .input("x", "The values.")
    .input("scale", "[channels].")
    .input("offset", "[channels].")
    .optional_input("mean", "[channels]. Without it and variance, the batch's own count.")
    .optional_input("variance", "[channels].")
    .attr("axis", -1, "The channels' axis.")
    .attr("epsilon", 1e-3, "Added to the variance.")
    .output("result", "The shape of x.")
    .output("batch_mean", "[channels]; zeros if mean is given.")
    .output("batch_variance", "[channels]; zeros if variance is given.")
    .composed_of({"moments", "batch_norm", "multiply"});

DECLARE_TYPES(fused_batch_norm) {
  uses_index_helpers(types).allow("x", kFloats).allow("scale", kFloats).same("result", "x");
  for (const char* port : {"offset", "mean", "variance", "batch_mean", "batch_variance"}) {
    types.same(port, "scale");
  }
}

DECLARE_SHAPE_FN(fused_batch_norm) {
  const TensorSpec& x = op.input("x");
  const Shape channels{x.shape[normalize_axis(op.attr<int64_t>("axis"), x.rank())]};
  REQUIRE_TRUE(op.has_input("mean") == op.has_input("variance"),
               "mean and variance must be given together");
  for (const char* input : {"scale", "offset", "mean", "variance"}) {
    require_shape(op, input, channels, "[channels]");
  }
  op.set_output("result", x.dtype, x.shape);
  op.set_output("batch_mean", op.input("scale").dtype, channels);
  op.set_output("batch_variance", op.input("scale").dtype, channels);
}

OP_IMPL(fused_batch_norm) {
  const Steps run(op);
  const LaunchContext& context = op.launch();
  const Tensor x = widened(context, op.input("x"));
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  const auto input = [&](const char* name) { return as_dtype(context, op.input(name), x.dtype()); };
  std::vector<Tensor> moments{input("mean"), input("variance")};
  if (op.has_input("mean")) {
    start_state(context, op.output("batch_mean"), {});
    start_state(context, op.output("batch_variance"), {});
  } else {
    IntList others;
    for (int other = 0; other < x.rank(); ++other) {
      if (other != axis) others.push_back(other);
    }
    moments = call("moments", {x}, {{"axes", others}, {"all_if_no_axes", false}}, context);
    const double count = static_cast<double>(x.size()) / x.dim(axis);
    deliver(op, "batch_mean", moments[0]);
    deliver(op, "batch_variance",
            run("multiply", {moments[1], run.number(count / std::max(count - 1, 1.0), x.dtype())}));
  }
  compute_widened(op, {"result"}, [&](std::span<const Tensor> results) {
    run("batch_norm", {x, moments[0], moments[1], input("scale"), input("offset")},
        {{"axis", axis}, {"epsilon", op.attr<double>("epsilon")}}, results[0]);
  });
}

}  // namespace ndops
