#pragma once

#include <memory>
#include <string_view>

#include "core/slots/convolution.h"
#include "ndops/op.h"

// What the convolution op and its front doors share.

namespace ndops {

/// Declares the activation's attributes, and gives x, `weights`, bias and y one floating dtype.
/// Those ports must have been declared.
void declare_layer(OpBuilder& builder, std::string_view weights);

/// Declares what goes with the input residual.
void declare_residual(OpBuilder& builder);

/// Sets the output y, and holds the residual to its shape.
void set_result_with_residual(ShapeContext& op, DType dtype, const Shape& shape);

/// Validates a convolution of `input`, [batch, spatial..., channels], with `weights`,
/// [spatial..., channels / groups, outputs]. It has no activation and no algorithm yet.
ConvolutionSpec convolution_spec(DType dtype, const Shape& input, const Shape& weights,
                                 const Window& window, int64_t groups);

/// `spec` as the op's last step: checked against its bias, and with its activation.
ConvolutionSpec with_bias_and_activation(const OpArguments& op, ConvolutionSpec spec);

/// The same for an op that has a residual too.
ConvolutionSpec with_epilogue(const OpArguments& op, ConvolutionSpec spec);

/// Prepares `spec` with `weights`, a view of the op's input `name`.
std::shared_ptr<const ConvolutionKernel> prepare_layer(const PrepareContext& op,
                                                       const ConvolutionSpec& spec,
                                                       std::string_view name, const Tensor& weights,
                                                       const Tensor& bias);

}  // namespace ndops
