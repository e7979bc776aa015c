#include "ops/elementwise/functor_op.h"

#include <array>

#include "core/slots/elementwise.h"

namespace ndops {
namespace {

DType common_dtype(const OpArguments& op, const FunctorTraits& functor) {
  const DType first = op.input("x").dtype;
  return functor.arity == 1 ? first : promote(first, op.input("y").dtype);
}

}  // namespace

OpBuilder functor_op_ports(std::string_view name, const FunctorTraits& functor) {
  OpBuilder builder(name);
  builder.family("elementwise").helper(helpers::elementwise);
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

void infer_functor_shape(ShapeContext& op, const FunctorTraits& functor) {
  const DType common = common_dtype(op, functor);
  const Shape& first = op.input("x").shape;
  op.set_output("result", functor.is_predicate ? DType::boolean : common,
                functor.arity == 1 ? first : broadcast_shapes(first, op.input("y").shape));
}

void run_functor(OpContext& op, const FunctorTraits& functor) {
  const std::array inputs{&op.input("x"), functor.arity == 1 ? nullptr : &op.input("y")};
  helpers::elementwise(op.launch(), functor.index, common_dtype(op, functor),
                       std::span(inputs).first(functor.arity), op.output("result"));
}

}  // namespace ndops
