#include "ops/convolution/layer.h"

namespace ndops {
namespace {

ConvolutionSpec spec_of(const OpArguments& op) {
  const TensorSpec& x = op.input("x");
  const Shape& weights = op.input("weights").shape;
  REQUIRE_TRUE(x.rank() >= 3 && x.rank() <= 5,
               "x must have rank 3 to 5 ([N, spatial..., C]), got shape {}", x.shape);
  REQUIRE_TRUE(weights.size() == x.rank(),
               "weights must have rank {} like x ([spatial..., C / groups, O]), got shape {}",
               x.rank(), weights);
  Window window = op.attr<Window>("window");
  if (window.rank() == 0) window = Window::of(Shape(std::span(weights).first(x.rank() - 2)));

  ConvolutionSpec spec = with_epilogue(
      op, convolution_spec(x.dtype, x.shape, weights, window, op.attr<int64_t>("groups")));
  spec.algorithm = op.attr<ConvolutionAlgorithm>("algorithm");
  const bool is_winograd = spec.algorithm == ConvolutionAlgorithm::winograd_2x2 ||
                           spec.algorithm == ConvolutionAlgorithm::winograd_4x4;
  REQUIRE_TRUE(!is_winograd || winograd_serves(window),
               "{} serves only a 3x3 window without stride or dilation, got '{}'",
               op.attr<std::string>("algorithm"), window);
  return spec;
}

}  // namespace

DECLARE_OP(convolution)
    .doc(
        "Slides filters over 1 to 3 spatial axes, with the channels last.\n\n"
        "The result is activation(sums + bias + residual). As in XLA, a filter is applied front to "
        "back unless the window reverses it, and padding and holes count as zeros. 16-bit floats "
        "are summed in float32. To pack the weights only once, prepare the op.")
    .input("x", "[batch, spatial..., channels].", Layout::nhwc)
    .input("weights", "[spatial..., channels / groups, outputs].")
    .optional_input("bias", "[outputs].")
    .optional_input("residual", "The shape of y.")
    .attr("window", Window(),
          "Over the spatial axes, with the weights' sizes. None given means no stride or padding.")
    .attr("groups", 1, "Splits the channels and the outputs into this many separate convolutions.")
    .attr("algorithm", ConvolutionAlgorithm::automatic,
          "auto takes the fastest by a fixed cost model. The Winograd ones serve only 3x3 windows "
          "without stride or dilation, and round more coarsely.")
    .output("y", "[batch, spatial..., outputs].", Layout::nhwc);

DECLARE_TYPES(convolution) {
  declare_layer(types, "weights");
  declare_residual(types);
}

DECLARE_SHAPE_FN(convolution) {
  const ConvolutionSpec spec = spec_of(op);
  set_result_with_residual(op, spec.dtype, spec.output);
}

OP_PREPARE(convolution) {
  return prepare_layer(op, spec_of(op), "weights", op.constant("weights"), op.constant("bias"));
}

OP_IMPL(convolution) {
  op.kernel<ConvolutionKernel>().run(op.launch(), op.input("x"), op.input("residual"),
                                     op.output("y"));
}

}  // namespace ndops
