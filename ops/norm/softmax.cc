#include "core/slots/norm.h"
#include "ops/norm/norm_op.h"

namespace ndops {
namespace {

void infer_softmax_shape(ShapeContext& op) {
  norm_axis(op);
  set_result_like_x(op);
}

void run_softmax(OpContext& op, bool logarithm) {
  run_widened(op, [&](const Tensor& x, const Tensor& result) {
    helpers::softmax(op.launch(), x.reshape(lines_along(x.shape(), norm_axis(op))), logarithm,
                     result);
  });
}

}  // namespace

DECLARE_NORM_OP(softmax)
    .doc(
        "Computes exp(x) / sum(exp(x)) along an axis, without overflow.\n\n"
        "A line that holds NaN or infinity, or only minus infinity, becomes all NaN.")
    .attr("axis", -1, "The axis along which the results add up to 1.")
    .helper(helpers::softmax)
    .shape_function(infer_softmax_shape);

OP_IMPL(softmax) {
  run_softmax(op, false);
}

DECLARE_NORM_OP(log_softmax)
    .doc(
        "Computes x - log(sum(exp(x))) along an axis: the logarithm of softmax, without underflow.")
    .attr("axis", -1, "The axis to sum along.")
    .helper(helpers::softmax)
    .shape_function(infer_softmax_shape);

OP_IMPL(log_softmax) {
  run_softmax(op, true);
}

}  // namespace ndops
