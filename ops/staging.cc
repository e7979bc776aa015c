#include "ops/staging.h"

#include <vector>

#include "core/convert_element.h"

namespace ndops {

Tensor scalar_of(DType dtype, double value) {
  Tensor scalar = Tensor::empty(dtype, {});
  if (dtype == DType::string) return scalar;
  dispatch<kNumbersAndBool>(
      dtype, [&]<class T>() { *scalar.mutable_data<T>() = convert_element<T>(value); });
  return scalar;
}

void require_holds_attr(const OpArguments& op, std::string_view name, DType dtype) {
  const double value = op.attr<double>(name);
  if (value == 0 || kFloats.contains(dtype)) return;
  bool holds = false;
  if (dtype != DType::string) {
    dispatch<kIntegers | DTypeSet{DType::boolean}>(
        dtype, [&]<class T>() { holds = static_cast<double>(convert_element<T>(value)) == value; });
  }
  REQUIRE_TRUE(holds, "{} is {}, which {} cannot hold", name, value, dtype);
}

void convert_into(const LaunchContext& context, const Tensor& source, const Tensor& target) {
  if (target.size() > 0) helpers::convert(context, source, target.reshape(source.shape()));
}

Tensor as_dtype(const LaunchContext& context, const Tensor& x, DType dtype) {
  if (!x.defined() || x.dtype() == dtype) return x;
  Tensor copy = Tensor::empty(dtype, x.shape(), context.device);
  if (copy.size() > 0) helpers::convert(context, x, copy);
  return copy;
}

Tensor as_dense(const LaunchContext& context, const Tensor& x, DType dtype) {
  return x.defined() && x.dtype() == dtype ? x.contiguous(context) : as_dtype(context, x, dtype);
}

void fill_through(const LaunchContext& context, const Tensor& target, DType dtype,
                  FunctionRef<void(const Tensor&)> compute) {
  if (target.dtype() == dtype && target.is_contiguous()) return compute(target);
  const Tensor staged = Tensor::empty(dtype, target.shape(), context.device);
  compute(staged);
  if (target.is_contiguous()) return helpers::convert(context, staged, target);
  target.copy_from(as_dtype(context, staged, target.dtype()), context);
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
