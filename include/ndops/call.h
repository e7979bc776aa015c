#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "ndops/attribute.h"
#include "ndops/launch_context.h"
#include "ndops/op_def.h"
#include "ndops/tensor.h"

namespace ndops {

/// Validates and runs an op, and returns all its outputs. Safe from any number of threads.
///
/// `inputs` are in declared order: an undefined Tensor leaves out an optional one, and a variadic
/// one takes all the rest. A defined outputs[k] receives output k and must have its dtype and
/// shape. It may be any writable view, an input too: the result is as if all were read first.
NDOPS_API std::vector<Tensor> call(const OpDef& op, std::span<const Tensor> inputs,
                                   const Attributes& attributes = {},
                                   const LaunchContext& context = {},
                                   std::span<const Tensor> outputs = {});

/// The same by name: `call("connected_components", {mask}, {{"connectivity", 8}})[0]`.
inline std::vector<Tensor> call(std::string_view op, std::initializer_list<Tensor> inputs,
                                const Attributes& attributes = {},
                                const LaunchContext& context = {},
                                std::initializer_list<Tensor> outputs = {}) {
  return call(find_op(op), {inputs.begin(), inputs.size()}, attributes, context,
              {outputs.begin(), outputs.size()});
}

/// An op with its attributes and constant inputs fixed, for calling many times. What the op
/// derives from them, such as packed weights, is made by the first call that needs it and kept.
/// Safe from any number of threads; copies share it all.
///
///     PreparedOp layer(find_op("convolution"), {Tensor(), weights, bias}, {{"window", window}});
///     Tensor y = layer({x})[0];
class NDOPS_API PreparedOp {
 public:
  /// `constants` are inputs in declared order, with an undefined Tensor for each that is left
  /// open. They are copied, so later changes to them have no effect.
  PreparedOp(const OpDef& op, std::span<const Tensor> constants, const Attributes& attributes = {});
  PreparedOp(const OpDef& op, std::initializer_list<Tensor> constants,
             const Attributes& attributes = {})
      : PreparedOp(op, std::span(constants.begin(), constants.size()), attributes) {}

  /// As call(), with `inputs` filling the open places in order.
  std::vector<Tensor> operator()(std::span<const Tensor> inputs, const LaunchContext& context = {},
                                 std::span<const Tensor> outputs = {}) const;
  std::vector<Tensor> operator()(std::initializer_list<Tensor> inputs,
                                 const LaunchContext& context = {}) const {
    return (*this)(std::span(inputs.begin(), inputs.size()), context);
  }

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace ndops
