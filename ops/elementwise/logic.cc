#include "ops/elementwise/functor_op.h"

namespace ndops {

// libnd4j's `equals` is only an alias here, as it would collide with Object.equals on the JVM.
DECLARE_ELEMENTWISE_OP(equal, functors::Equal)
    .commutative()
    .alias("equals")
    .doc("Tests x == y. NaN equals nothing.");
DECLARE_ELEMENTWISE_OP(not_equal, functors::NotEqual)
    .commutative()
    .alias("not_equals")
    .doc("Tests x != y. NaN differs from everything.");
DECLARE_ELEMENTWISE_OP(less, functors::Less).doc("Tests x < y.");
DECLARE_ELEMENTWISE_OP(less_equal, functors::LessEqual).doc("Tests x <= y.");
DECLARE_ELEMENTWISE_OP(greater, functors::Greater).doc("Tests x > y.");
DECLARE_ELEMENTWISE_OP(greater_equal, functors::GreaterEqual).doc("Tests x >= y.");

DECLARE_ELEMENTWISE_OP(boolean_and, functors::And)
    .commutative()
    .doc("Tests that both x and y are true.");
DECLARE_ELEMENTWISE_OP(boolean_or, functors::Or)
    .commutative()
    .doc("Tests that x, y or both are true.");
DECLARE_ELEMENTWISE_OP(boolean_xor, functors::Xor)
    .commutative()
    .doc("Tests that just one of x and y is true.");
DECLARE_ELEMENTWISE_OP(boolean_not, functors::Not).alias("bool_not").doc("Tests that x is false.");

DECLARE_ELEMENTWISE_OP(is_nan, functors::IsNan).alias("isnan").doc("Tests that x is NaN.");

DECLARE_ELEMENTWISE_OP(is_inf, functors::IsInf)
    .alias("isinf")
    .doc("Tests that x is an infinity of either sign.");

DECLARE_ELEMENTWISE_OP(is_finite, functors::IsFinite)
    .alias("isfinite")
    .doc("Tests that x is neither NaN nor an infinity.");

DECLARE_ELEMENTWISE_OP(check_numerics, functors::RequireFinite)
    .doc("Copies x, but refuses it if it holds a NaN or an infinity.")
    .attr("message", std::string(), "Goes in front of the error's own text.")
    .implementation([](OpContext& op) {
      const Tensor& result = op.output("result");
      const auto& message = op.attr<std::string>("message");
      try {
        apply_functor<functors::RequireFinite>(op, result.dtype(), {&op.input("x")}, result);
      } catch (const Error& error) {
        if (message.empty()) throw;
        fail(error.code(), "{}: {}", message, error.what());
      }
    });

DECLARE_OP(select)
    .family("elementwise")
    .doc("Takes x where the condition holds and y elsewhere.")
    .input("condition", "Broadcasts together with x and y.")
    .input("x", "The values for true.")
    .input("y", "The values for false. It meets x in one dtype.")
    .output("result", "The broadcast shape.")
    .in_place("x")
    .in_place("y")
    .any_strides("result")
    .elementwise()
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
  apply_functor<functors::Select>(op, result.dtype(),
                                  {&op.input("condition"), &op.input("x"), &op.input("y")}, result);
}

}  // namespace ndops
