#include "ops/elementwise/functor_op.h"

#include <array>

#include "core/slots/elementwise.h"

namespace ndops {

OpBuilder functor_op_ports(std::string_view name, const FunctorTraits& functor) {
  OpBuilder builder(name);
  builder.family("elementwise").elementwise().helper(helpers::elementwise);
  if (functor.arity == 1) {
    builder.input("x", "The values.");
    builder.output("result", "The shape of x.");
  } else {
    builder.input("x", "The left operand.");
    builder.input("y", "The right operand. The two broadcast together and meet in one dtype.");
    builder.output("result", "The broadcast shape.");
    builder.allow("y", functor.dtypes).in_place("y");
  }
  builder.allow("x", functor.dtypes).in_place("x");
  builder.allow("result", functor.is_predicate ? DTypeSet{DType::boolean} : functor.dtypes);
  return builder;
}

// Below, a functor of one argument has x stand in for y.

void infer_functor_shape(ShapeContext& op, const FunctorTraits& functor) {
  const TensorSpec& x = op.input("x");
  const TensorSpec& y = functor.arity == 1 ? x : op.input("y");
  const DType common = promote(x.dtype, y.dtype);
  op.set_output("result", functor.is_predicate ? DType::boolean : common,
                broadcast_shapes(x.shape, y.shape));
}

void run_functor(OpContext& op, const FunctorTraits& functor) {
  const Tensor& x = op.input("x");
  const Tensor& y = functor.arity == 1 ? x : op.input("y");
  const std::array inputs{&x, &y};
  helpers::elementwise(op.launch(), functor.index, promote(x.dtype(), y.dtype()),
                       std::span(inputs).first(functor.arity), op.output("result"));
}

}  // namespace ndops
