#pragma once

#include <array>
#include <initializer_list>
#include <string_view>

#include "core/functors.h"
#include "core/slots/elementwise.h"
#include "ndops/op.h"

namespace ndops {

/// What a declaration needs to know of a functor.
struct FunctorTraits {
  int index;
  int arity;
  DTypeSet dtypes;
  bool is_predicate;
  bool in_float64;
  std::array<std::string_view, 2> attributes;
};

template <class F>
inline constexpr FunctorTraits kFunctorTraits{
    functors::kIndexOf<F>,
    F::kArity,
    F::kTypes,
    std::is_same_v<functors::Result<F, std::conditional_t<F::kTypes == kIntegers, int, double>>,
                   bool>,
    F::kInFloat64,
    F::kAttributes};

/// An input of an elementwise op.
struct FunctorInput {
  std::string_view name;
  std::string_view doc;
};

/// The ports and types of an op whose operands broadcast together and meet in one dtype. They are
/// called x and y unless `operands` names them.
OpBuilder functor_op_ports(std::string_view name, const FunctorTraits& functor,
                           std::span<const FunctorInput> operands);

/// The dtype and shape in which these inputs meet.
TensorSpec combined_spec(const OpArguments& op, std::span<const FunctorInput> operands);

void run_functor(OpContext& op, const FunctorTraits& functor,
                 std::span<const FunctorInput> operands);

/// The usual operands of a functor.
std::span<const FunctorInput> x_and_y(int arity);

/// All of an op but its docs and attributes.
template <class F, const auto&... Named>
OpBuilder functor_op(std::string_view name) {
  static const std::span<const FunctorInput> kOperands =
      sizeof...(Named) == 0 ? x_and_y(F::kArity) : std::span<const FunctorInput>(Named...);
  return functor_op_ports(name, kFunctorTraits<F>, kOperands)
      .shape_function([](ShapeContext& op) {
        TensorSpec spec = combined_spec(op, kOperands);
        op.set_output("result", kFunctorTraits<F>.is_predicate ? DType::boolean : spec.dtype,
                      std::move(spec.shape));
      })
      .implementation([](OpContext& op) { run_functor(op, kFunctorTraits<F>, kOperands); });
}

/// Runs the functor F, for an implementation of one's own.
template <class F>
void apply_functor(const OpContext& op, DType common, std::initializer_list<const Tensor*> inputs,
                   const Tensor& output, functors::Parameters parameters = {}) {
  helpers::elementwise(op.launch(), helpers::FunctorCall(functors::kIndexOf<F>, parameters), common,
                       std::span(inputs.begin(), inputs.size()), output);
}

}  // namespace ndops

/// The whole declaration of an elementwise op, given its functor and, to name its inputs, an array
/// of FunctorInputs. `.doc()`, the functor's attributes and any `.alias()` follow.
#define DECLARE_ELEMENTWISE_OP(name, ...)                        \
  static const ::ndops::OpRegistration ndops_registered_##name = \
      ::ndops::functor_op<__VA_ARGS__>(#name)
