#include "ops/convolution/layer.h"

namespace ndops {
namespace {

/// Kernels multiply these numbers with each other and with sizes, unchecked.
void require_moderate(const Window& window) {
  constexpr int64_t kLimit = int64_t{1} << 31;
  for (const WindowDimension& d : window.dimensions()) {
    for (const int64_t value :
         {d.size, d.stride, d.padding_low, d.padding_high, d.base_dilation, d.window_dilation}) {
      REQUIRE_TRUE(value > -kLimit && value < kLimit,
                   "the numbers in a convolution's window must be within 2^31, got {}", window);
    }
  }
}

}  // namespace

void declare_layer(OpBuilder& builder, std::string_view weights) {
  builder.family("convolution")
      .attr("activation", Activation::none, "Applied to each result, at no extra cost.")
      .prepared(weights)
      .prepared("bias")
      .helper(helpers::prepare_convolution)
      .allow("x", kFloats)
      .same(weights, "x")
      .same("bias", "x")
      .same("y", "x");
}

ConvolutionSpec convolution_spec(DType dtype, const Shape& input, const Shape& weights,
                                 const Window& window, int64_t groups) {
  const int rank = input.size() - 2;
  const int64_t channels = input.back();
  const int64_t outputs = weights.back();
  REQUIRE_TRUE(groups >= 1, "groups must be at least 1, got {}", groups);
  REQUIRE_TRUE(channels % groups == 0 && outputs % groups == 0,
               "{} groups do not divide both the {} input and the {} output channels", groups,
               channels, outputs);
  REQUIRE_TRUE(weights[rank] == channels / groups,
               "the weights take {} channels a group, but x has {} channels in {} groups",
               weights[rank], channels, groups);
  require_moderate(window);

  Shape output = window.output_shape(Shape(std::span(input).subspan(1, rank)));
  for (int axis = 0; axis < rank; ++axis) {
    REQUIRE_TRUE(window[axis].size == weights[axis],
                 "the window '{}' does not have the size of the weights {}", window, weights);
  }
  output.insert(0, input[0]);
  output.push_back(outputs);
  return {dtype, input, output, window, groups, ConvolutionAlgorithm::automatic, Activation::none};
}

ConvolutionSpec with_bias_and_activation(const OpArguments& op, ConvolutionSpec spec) {
  const int64_t outputs = spec.output.back();
  REQUIRE_TRUE(!op.has_input("bias") || op.input("bias").shape == Shape{outputs},
               "bias must be [{}], one an output channel, got shape {}", outputs,
               op.input("bias").shape);
  spec.activation = op.attr<Activation>("activation");
  return spec;
}

std::shared_ptr<const ConvolutionKernel> prepare_layer(const PrepareContext& op,
                                                       const ConvolutionSpec& spec,
                                                       std::string_view name, const Tensor& weights,
                                                       const Tensor& bias) {
  return helpers::prepare_convolution(op.launch(), spec, weights, bias,
                                      [&](std::string_view format, FunctionRef<Tensor()> pack) {
                                        return op.packed(fmt::format("{}: {}", name, format), pack);
                                      });
}

}  // namespace ndops
