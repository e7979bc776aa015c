#include "ops/elementwise/functor_op.h"

namespace ndops {
namespace {

enum class GeluForm : uint8_t { none, tanh };

constexpr std::array kXAndSlope{FunctorInput{"x", "The values."},
                                FunctorInput{"slope", "Broadcasts together with x."}};

}  // namespace

template <>
struct Choices<GeluForm> {
  static constexpr std::string_view kName = "GeluApproximation";
  static constexpr std::array kValues{"none", "tanh"};
};

DECLARE_ELEMENTWISE_OP(relu, functors::Relu)
    .family("activation")
    .doc("Computes max(x, 0). NaN stays, as in every activation.");

DECLARE_ELEMENTWISE_OP(relu6, functors::Relu6)
    .family("activation")
    .doc("Clips x to the range from 0 to 6.");

DECLARE_ELEMENTWISE_OP(leaky_relu, functors::LeakyRelu)
    .alias("lrelu")
    .family("activation")
    .doc("Scales the negative elements by alpha.")
    .attr("alpha", 0.01, "The slope below 0.");

DECLARE_ELEMENTWISE_OP(prelu, functors::Prelu, kXAndSlope)
    .family("activation")
    .doc("Scales each negative element of x by its slope.");

DECLARE_ELEMENTWISE_OP(thresholded_relu, functors::ThresholdedRelu)
    .alias("thresholdedrelu")
    .family("activation")
    .doc("Keeps the elements above a threshold, and gives 0 for the others.")
    .attr("threshold", 1.0, "The greatest value that becomes 0.");

DECLARE_ELEMENTWISE_OP(shrink, functors::Shrink)
    .family("activation")
    .doc("Gives x + bias below -threshold, x - bias above threshold, and 0 between.")
    .attr("threshold", 0.5, "Half the width of the dead zone.")
    .attr("bias", 0.0, "How far the other elements move towards 0.");

DECLARE_ELEMENTWISE_OP(elu, functors::Elu)
    .family("activation")
    .doc("Gives x above 0, and alpha (e^x - 1) elsewhere.")
    .attr("alpha", 1.0, "The depth of the negative part.");

DECLARE_ELEMENTWISE_OP(selu, functors::Selu)
    .family("activation")
    .doc("Computes gamma elu(x), by default with the constants that keep a unit variance.")
    .attr("alpha", 1.6732632423543772, "The depth of the negative part, before gamma.")
    .attr("gamma", 1.0507009873554805, "Scales the result.");

DECLARE_ELEMENTWISE_OP(celu, functors::Celu)
    .family("activation")
    .doc("Gives x from 0 up, and alpha (e^(x / alpha) - 1) below.")
    .attr("alpha", 1.0, "The depth of the negative part.");

DECLARE_ELEMENTWISE_OP(sigmoid, functors::Sigmoid)
    .family("activation")
    .doc("Computes 1 / (1 + e^-x).");

DECLARE_ELEMENTWISE_OP(log_sigmoid, functors::LogSigmoid)
    .alias("logsigmoid")
    .family("activation")
    .doc("Computes log(sigmoid(x)) without underflow.");

DECLARE_ELEMENTWISE_OP(hard_sigmoid, functors::HardSigmoid)
    .alias("hardsigmoid")
    .family("activation")
    .doc("Clips alpha x + beta to the range from 0 to 1.")
    .attr("alpha", 0.2, "The slope.")
    .attr("beta", 0.5, "The value at 0.");

DECLARE_ELEMENTWISE_OP(silu, functors::Silu)
    .alias("swish")
    .family("activation")
    .doc("Computes x sigmoid(x).");

DECLARE_ELEMENTWISE_OP(hard_swish, functors::HardSwish)
    .family("activation")
    .doc("Computes x clip(x / 6 + 1 / 2, 0, 1).");

DECLARE_ELEMENTWISE_OP(gelu, functors::Gelu)
    .family("activation")
    .doc("Computes x (1 + erf(x / sqrt(2))) / 2.")
    .attr("approximate", GeluForm::none,
          "With tanh, the erf gives way to tanh(sqrt(2 / pi) (x + 0.044715 x^3)).")
    .implementation([](OpContext& op) {
      const bool is_exact = op.attr<GeluForm>("approximate") == GeluForm::none;
      run_functor(op,
                  is_exact ? kFunctorTraits<functors::Gelu> : kFunctorTraits<functors::GeluTanh>,
                  x_and_y(1));
    });

DECLARE_ELEMENTWISE_OP(softplus, functors::Softplus)
    .family("activation")
    .doc("Computes log(1 + e^x) without overflow.");

DECLARE_ELEMENTWISE_OP(softsign, functors::Softsign)
    .family("activation")
    .doc("Computes x / (1 + |x|).");

DECLARE_ELEMENTWISE_OP(mish, functors::Mish)
    .family("activation")
    .doc("Computes x tanh(softplus(x)).");

DECLARE_ELEMENTWISE_OP(hard_tanh, functors::HardTanh)
    .alias("hardtanh")
    .family("activation")
    .doc("Clips x to the range from -1 to 1.");

DECLARE_ELEMENTWISE_OP(rectified_tanh, functors::RectifiedTanh)
    .alias("rectifiedtanh")
    .family("activation")
    .doc("Computes max(tanh(x), 0).");

DECLARE_ELEMENTWISE_OP(rational_tanh, functors::RationalTanh)
    .alias("rationaltanh")
    .family("activation")
    .doc(
        "Approximates 1.7159 tanh(2 x / 3).\n\nWith a = 2 |x| / 3, it is 1.7159 sign(x) (1 - 1 / "
        "(1 + a + a^2 + 1.41645 a^4)).");

DECLARE_OP(crelu)
    .family("activation")
    .doc("Joins relu(x) and relu(-x) along an axis.")
    .input("x", "The values.")
    .attr("axis", -1, "A negative one counts from the end.")
    .output("result", "The shape of x, twice as long on the axis.")
    .helper(helpers::elementwise);

DECLARE_TYPES(crelu) {
  types.allow("x", kFloats).same("result", "x");
}

DECLARE_SHAPE_FN(crelu) {
  TensorSpec spec = op.input("x");
  int64_t& size = spec.shape[normalize_axis(op.attr<int64_t>("axis"), spec.rank())];
  size = checked_multiply(size, 2);
  op.set_output("result", spec.dtype, spec.shape);
}

OP_IMPL(crelu) {
  const Tensor& x = op.input("x");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  const Tensor& result = op.output("result");
  const Tensor second = result.slice(axis, x.dim(axis), x.dim(axis));
  apply_functor<functors::Relu>(op, x.dtype(), {&x}, result.slice(axis, 0, x.dim(axis)));
  apply_functor<functors::Negate>(op, x.dtype(), {&x}, second);
  apply_functor<functors::Relu>(op, x.dtype(), {&second}, second);
}

}  // namespace ndops
