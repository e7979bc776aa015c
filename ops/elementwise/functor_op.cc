#include "ops/elementwise/functor_op.h"

namespace ndops {

std::span<const FunctorInput> x_and_y(int arity) {
  static constexpr std::array kOne{FunctorInput{"x", "The values."}};
  static constexpr std::array kTwo{
      FunctorInput{"x", "The left operand."},
      FunctorInput{"y", "The right operand. The two broadcast together and meet in one dtype."}};
  if (arity == 1) return kOne;
  return kTwo;
}

OpBuilder functor_op_ports(std::string_view name, const FunctorTraits& functor,
                           std::span<const FunctorInput> operands) {
  OpBuilder builder(name);
  builder.family("elementwise").elementwise().helper(helpers::elementwise);
  for (const auto& [port, doc] : operands) {
    builder.input(port, doc).allow(port, functor.dtypes).in_place(port);
  }
  builder.output("result", functor.arity == 1 ? "The shape of x." : "The broadcast shape.");
  builder.allow("result", functor.is_predicate ? functors::kBool : functor.dtypes);
  builder.any_strides("result");
  return builder;
}

TensorSpec combined_spec(const OpArguments& op, std::span<const FunctorInput> operands) {
  TensorSpec spec = op.input(operands[0].name);
  for (const FunctorInput& operand : operands.subspan(1)) {
    const TensorSpec& next = op.input(operand.name);
    spec.dtype = promote(spec.dtype, next.dtype);
    if (spec.shape != next.shape) spec.shape = broadcast_shapes(spec.shape, next.shape);
  }
  return spec;
}

void run_functor(OpContext& op, const FunctorTraits& functor,
                 std::span<const FunctorInput> operands) {
  std::array<const Tensor*, functors::kMaxArity> inputs{&op.input(operands[0].name)};
  DType common = inputs[0]->dtype();
  for (size_t k = 1; k < operands.size(); ++k) {
    inputs[k] = &op.input(operands[k].name);
    common = promote(common, inputs[k]->dtype());
  }
  helpers::FunctorCall call(functor.index);
  const auto& [alpha, beta] = functor.attributes;
  if (!alpha.empty()) call.parameters.alpha = op.attr<double>(alpha);
  if (!beta.empty()) call.parameters.beta = op.attr<double>(beta);
  helpers::elementwise(op.launch(), call, functor.in_float64 ? DType::float64 : common,
                       std::span(inputs).first(operands.size()), op.output("result"));
}

}  // namespace ndops
