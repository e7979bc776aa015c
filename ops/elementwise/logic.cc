#include <array>

#include "core/slots/elementwise.h"
#include "ops/elementwise/functor_op.h"

namespace ndops {

// libnd4j's `equals` is only an alias here, as it would collide with Object.equals on the JVM.
DECLARE_ELEMENTWISE_OP(equal, functors::Equal)
    .alias("equals")
    .doc("Tests x == y. NaN equals nothing.");
DECLARE_ELEMENTWISE_OP(not_equal, functors::NotEqual)
    .alias("not_equals")
    .doc("Tests x != y. NaN differs from everything.");
DECLARE_ELEMENTWISE_OP(less, functors::Less).doc("Tests x < y.");
DECLARE_ELEMENTWISE_OP(less_equal, functors::LessEqual).doc("Tests x <= y.");
DECLARE_ELEMENTWISE_OP(greater, functors::Greater).doc("Tests x > y.");
DECLARE_ELEMENTWISE_OP(greater_equal, functors::GreaterEqual).doc("Tests x >= y.");

DECLARE_ELEMENTWISE_OP(boolean_and, functors::And).doc("Tests that both x and y are true.");
DECLARE_ELEMENTWISE_OP(boolean_or, functors::Or).doc("Tests that x, y or both are true.");
DECLARE_ELEMENTWISE_OP(boolean_xor, functors::Xor).doc("Tests that just one of x and y is true.");
DECLARE_ELEMENTWISE_OP(boolean_not, functors::Not).doc("Tests that x is false.");

DECLARE_OP(select)
    .family("elementwise")
    .doc("Takes x where the condition holds and y elsewhere.")
    .input("condition", "Broadcasts together with x and y.")
    .input("x", "The values for true.")
    .input("y", "The values for false. It meets x in one dtype.")
    .output("result", "The broadcast shape.")
    .in_place("x")
    .in_place("y")
    .helper(helpers::elementwise);

DECLARE_TYPES(select) {
  types.allow("condition", {DType::boolean});
  for (const char* port : {"x", "y", "result"}) types.allow(port, functors::Select::kTypes);
}

DECLARE_SHAPE_FN(select) {
  const TensorSpec& x = op.input("x");
  const TensorSpec& y = op.input("y");
  op.set_output("result", promote(x.dtype, y.dtype),
                broadcast_shapes(op.input("condition").shape, broadcast_shapes(x.shape, y.shape)));
}

OP_IMPL(select) {
  const Tensor& result = op.output("result");
  helpers::elementwise(op.launch(), functors::kIndexOf<functors::Select>, result.dtype(),
                       std::array{&op.input("condition"), &op.input("x"), &op.input("y")}, result);
}

}  // namespace ndops
