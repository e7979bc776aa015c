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

Activator<double> activator_of(const OpArguments& op) {
  const auto kind = op.attr<Activation>("activation");
  const auto& given = op.attr<FloatList>("activation_parameters");
  const auto require_count = [&](size_t count, std::string_view names) {
    REQUIRE_TRUE(given.size() == count,
                 "the activation {} takes {} as activation_parameters, got {}",
                 op.attr<std::string>("activation"), names, given.size());
  };
  if (kind == Activation::clip) {
    require_count(2, "the lowest and the highest value");
    REQUIRE_TRUE(!std::isnan(given[0]) && !std::isnan(given[1]), "a clip's bounds must not be NaN");
    return {kind, given[0], given[1]};
  }
  if (kind == Activation::hard_sigmoid) {
    require_count(2, "alpha and beta");
    return {kind, given[0], given[1]};
  }
  if (kind == Activation::leaky_relu) {
    require_count(1, "the slope");
    return {kind, given[0]};
  }
  require_count(0, "no values");
  if (kind == Activation::none) return {};
  if (kind == Activation::relu) return {Activation::clip, 0};
  if (kind == Activation::relu6) return {Activation::clip, 0, 6};
  return {kind};
}

}  // namespace

void declare_layer(OpBuilder& builder, std::string_view weights) {
  builder.family("convolution")
      .attr("activation", Activation::none, "Applied to each result before it leaves the cache.")
      .attr("activation_parameters", FloatList{},
            "For clip, the lowest and the highest value; for leaky_relu, the slope; for "
            "hard_sigmoid, alpha and beta of clip(alpha * x + beta, 0, 1).")
      .prepared(weights)
      .spec_only(weights)
      .prepared("bias")
      .helper(helpers::prepare_convolution)
      .allow("x", kFloats)
      .same(weights, "x")
      .same("bias", "x")
      .same("y", "x");
}

void declare_residual(OpBuilder& builder) {
  builder
      .attr("residual_last", false, "Adds the residual after the activation, instead of before it.")
      .same("residual", "x")
      .any_strides("y");
}

void set_result_with_residual(ShapeContext& op, DType dtype, const Shape& shape) {
  REQUIRE_TRUE(!op.has_input("residual") || op.input("residual").shape == shape,
               "residual must have the result's shape {}, got {}", shape,
               op.input("residual").shape);
  op.set_output("y", dtype, shape);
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
  return {dtype, input, output, window, groups};
}

ConvolutionSpec with_bias_and_activation(const OpArguments& op, ConvolutionSpec spec) {
  const int64_t outputs = spec.output.back();
  REQUIRE_TRUE(!op.has_input("bias") || op.input("bias").shape == Shape{outputs},
               "bias must be [{}], one an output channel, got shape {}", outputs,
               op.input("bias").shape);
  spec.epilogue.activator = activator_of(op);
  return spec;
}

ConvolutionSpec with_epilogue(const OpArguments& op, ConvolutionSpec spec) {
  spec.epilogue.residual_last = op.attr<bool>("residual_last");
  return with_bias_and_activation(op, std::move(spec));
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
