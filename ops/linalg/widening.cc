#include "ops/linalg/widening.h"

#include <vector>

#include "core/slots/elementwise.h"

namespace ndops {

Tensor in_dtype(const LaunchContext& context, const Tensor& x, DType dtype) {
  if (!x.defined() || x.dtype() == dtype) return x;
  Tensor result = Tensor::empty(dtype, x.shape(), x.device());
  if (x.size() > 0) helpers::convert(context, x, result);
  return result;
}

void compute_widened(OpContext& op, std::initializer_list<std::string_view> outputs,
                     FunctionRef<void(std::span<const Tensor>)> compute) {
  std::vector<Tensor> targets;
  targets.reserve(outputs.size());
  for (const std::string_view name : outputs) {
    const Tensor& output = op.output(name);
    const DType wide = summing_dtype(output.dtype());
    targets.push_back(
        wide == output.dtype() ? output : Tensor::empty(wide, output.shape(), output.device()));
  }
  compute(targets);
  const Tensor* target = targets.data();
  for (const std::string_view name : outputs) {
    const Tensor& output = op.output(name);
    if (target->dtype() != output.dtype() && output.size() > 0) {
      helpers::convert(op.launch(), *target, output);
    }
    ++target;
  }
}

}  // namespace ndops
