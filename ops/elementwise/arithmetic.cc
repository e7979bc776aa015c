#include "ops/elementwise/functor_op.h"

namespace ndops {

DECLARE_ELEMENTWISE_OP(neg, functors::Negate).doc("Negates each element. Integers wrap around.");

DECLARE_ELEMENTWISE_OP(abs, functors::Abs)
    .doc("Takes each element's absolute value. A signed type's lowest value stays as it is.");

DECLARE_ELEMENTWISE_OP(add, functors::Add).doc("Adds x and y. Integers wrap around.");

DECLARE_ELEMENTWISE_OP(subtract, functors::Subtract)
    .alias("sub")
    .alias("Sub")
    .doc("Subtracts y from x. Integers wrap around.");

DECLARE_ELEMENTWISE_OP(multiply, functors::Multiply)
    .alias("Mul")
    .doc("Multiplies x by y. Integers wrap around.");

DECLARE_ELEMENTWISE_OP(divide, functors::Divide)
    .alias("Div")
    .doc("Divides x by y. Integer division truncates towards zero and refuses a zero divisor.");

DECLARE_ELEMENTWISE_OP(maximum, functors::Maximum)
    .doc("Takes the greater of x and y. If either is NaN, so is the result.");

DECLARE_ELEMENTWISE_OP(minimum, functors::Minimum)
    .doc("Takes the lesser of x and y. If either is NaN, so is the result.");

}  // namespace ndops
