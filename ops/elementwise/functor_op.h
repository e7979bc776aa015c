#pragma once

#include <string_view>

#include "core/functors.h"
#include "ndops/op.h"

namespace ndops {

/// What a declaration needs to know of a functor.
struct FunctorTraits {
  int index;
  int arity;
  DTypeSet dtypes;
  bool is_predicate;
};

template <class F>
inline constexpr FunctorTraits kFunctorTraits{functors::kIndexOf<F>, F::kArity, F::kTypes,
                                              std::is_same_v<functors::Result<F, float>, bool>};

/// The ports and types of an op that maps x, or x and y broadcast together, through a functor.
OpBuilder functor_op_ports(std::string_view name, const FunctorTraits& functor);
void infer_functor_shape(ShapeContext& op, const FunctorTraits& functor);
void run_functor(OpContext& op, const FunctorTraits& functor);

}  // namespace ndops

/// The whole declaration of an elementwise op; `.doc()` and any `.alias()` follow.
#define DECLARE_ELEMENTWISE_OP(name, Functor)                                             \
  static const ::ndops::OpRegistration ndops_registered_##name =                          \
      functor_op_ports(#name, kFunctorTraits<Functor>)                                    \
          .shape_function(                                                                \
              [](ShapeContext& op) { infer_functor_shape(op, kFunctorTraits<Functor>); }) \
          .implementation([](OpContext& op) { run_functor(op, kFunctorTraits<Functor>); })
