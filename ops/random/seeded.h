#pragma once

#include "core/slots/random.h"
#include "ndops/op.h"

namespace ndops {

/// Declares the attributes seed and counter, and tensors in their place. It comes after the op's
/// own inputs.
void declare_seed(OpBuilder& builder);

/// What those attributes say. Shape functions call it to check them.
Philox generator_of(const OpArguments& op);

/// A new tensor on the context's device, as helpers::draw fills it.
Tensor drawn(const LaunchContext& context, const Draw& draw, DType dtype, const Shape& shape,
             const Tensor& parameters = {});

}  // namespace ndops
