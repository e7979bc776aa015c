#pragma once

#include "ndops/op.h"
#include "ops/index/indices.h"
#include "ops/staging.h"

namespace ndops {

/// Runs the steps of a composed op.
class Steps {
 public:
  explicit Steps(const OpContext& op) : context_(op.launch()) {}

  /// The op's first output, which is `output` if that is defined.
  Tensor operator()(std::string_view op, std::initializer_list<Tensor> inputs,
                    const Attributes& attributes = {}, const Tensor& output = {}) const {
    return call(op, inputs, attributes, context_, {output})[0];
  }

  /// A scalar on the op's device.
  Tensor number(double value, DType dtype) const { return here(scalar_of(dtype, value)); }
  Tensor integer(int64_t value) const { return here(Tensor::scalar(value)); }

 private:
  Tensor here(const Tensor& tensor) const { return tensor.to(context_.device, context_); }

  const LaunchContext& context_;
};

/// Converts `values`, which may have any shape with as many elements, into an output.
inline void deliver(OpContext& op, std::string_view output, const Tensor& values, int index = 0) {
  convert_into(op.launch(), values, op.output(output, index));
}

}  // namespace ndops
