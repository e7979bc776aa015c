#pragma once

#include <memory>
#include <string_view>

#include "core/slots/convolution.h"
#include "ndops/op.h"

// What the convolution op and its front doors share.

namespace ndops {

/// Declares the attribute activation, and gives x, `weights`, bias and y one floating dtype. Those
/// ports must have been declared.
void declare_layer(OpBuilder& builder, std::string_view weights);

/// Validates a convolution of `input`, [batch, spatial..., channels], with `weights`,
/// [spatial..., channels / groups, outputs]. It has no activation and no algorithm yet.
ConvolutionSpec convolution_spec(DType dtype, const Shape& input, const Shape& weights,
                                 const Window& window, int64_t groups);

/// `spec` as the op's last step: checked against its bias, and with its activation.
ConvolutionSpec with_bias_and_activation(const OpArguments& op, ConvolutionSpec spec);

/// Prepares `spec` with `weights`, a view of the op's input `name`.
std::shared_ptr<const ConvolutionKernel> prepare_layer(const PrepareContext& op,
                                                       const ConvolutionSpec& spec,
                                                       std::string_view name, const Tensor& weights,
                                                       const Tensor& bias);

}  // namespace ndops
