// Normalisations over the last axes.

#include "core/slots/norm.h"
#include "ops/norm/norm_op.h"
#include "ops/staging.h"

namespace ndops {
namespace {

constexpr std::string_view kAxisDoc = "The first of the normalised axes, which run to the last.";
constexpr std::string_view kFactorDoc = "Broadcasts to x; usually it has the normalised axes.";

/// Whether `factors` has only size 1 before its last `rank` axes.
bool is_same_for_all_rows(const Tensor& factors, int rank) {
  return lines_along(factors.shape(), factors.rank() - rank)[0] == 1;
}

void normalize_last_axes(OpContext& op, bool centres, const Tensor& scale, const Tensor& bias) {
  const LaunchContext& context = op.launch();
  run_widened(op, [&](const Tensor& x, const Tensor& result) {
    const int axis = norm_axis(op);
    const Shape lines = lines_along(x.shape(), axis, x.rank());
    const Tensor rows = x.reshape({lines[0], lines[1]});
    helpers::Rescaling rescaling{op.attr<double>("epsilon"), {}, {}};
    if (is_same_for_all_rows(scale, x.rank() - axis) &&
        is_same_for_all_rows(bias, x.rank() - axis)) {
      Shape row = x.shape();
      std::fill_n(row.begin(), axis, 1);
      if (scale.defined()) rescaling.scale = as_dense(context, scale.broadcast_to(row), x.dtype());
      if (bias.defined()) rescaling.bias = as_dense(context, bias.broadcast_to(row), x.dtype());
      return helpers::normalize_rows(context, rows, centres, rescaling, result);
    }
    helpers::normalize_rows(context, rows, centres, rescaling, result);
    for (const auto& [name, factors] : {std::pair{"multiply", &scale}, std::pair{"add", &bias}}) {
      if (!factors->defined()) continue;
      call(name, {result, as_dense(context, *factors, x.dtype())}, {}, context, {result});
    }
  });
}

}  // namespace

DECLARE_NORM_OP(layer_norm)
    .doc(
        "Computes (x - mean) / sqrt(variance + epsilon) * scale + bias, with the moments of the "
        "last axes.\n\n"
        "16-bit floats are worked out in float32.")
    .optional_input("scale", kFactorDoc)
    .optional_input("bias", kFactorDoc)
    .attr("axis", -1, kAxisDoc)
    .attr("epsilon", 1e-5, "Added to the variance.")
    .allow("scale", kFloats)
    .allow("bias", kFloats)
    .helper(helpers::normalize_rows)
    .composed_of({"multiply", "add"});

DECLARE_SHAPE_FN(layer_norm) {
  norm_axis(op);
  require_input_broadcasts(op, "scale", op.input("x").shape);
  require_input_broadcasts(op, "bias", op.input("x").shape);
  set_result_like_x(op);
}

OP_IMPL(layer_norm) {
  normalize_last_axes(op, true, op.input("scale"), op.input("bias"));
}

DECLARE_NORM_OP(rms_norm)
    .doc("Computes x / sqrt(mean(x * x) + epsilon) * scale, with the mean over the last axes.")
    .optional_input("scale", kFactorDoc)
    .attr("axis", -1, kAxisDoc)
    .attr("epsilon", 1e-5, "Added to the mean square.")
    .allow("scale", kFloats)
    .helper(helpers::normalize_rows)
    .composed_of({"multiply"});

DECLARE_SHAPE_FN(rms_norm) {
  norm_axis(op);
  require_input_broadcasts(op, "scale", op.input("x").shape);
  set_result_like_x(op);
}

OP_IMPL(rms_norm) {
  normalize_last_axes(op, false, op.input("scale"), {});
}

}  // namespace ndops
