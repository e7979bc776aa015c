#include "ops/elementwise/functor_op.h"

namespace ndops {
namespace {

template <class F>
void run_reversed(OpContext& op) {
  const Tensor& result = op.output("result");
  apply_functor<F>(op, result.dtype(), {&op.input("y"), &op.input("x")}, result);
}

}  // namespace

DECLARE_ELEMENTWISE_OP(neg, functors::Negate).doc("Negates each element. Integers wrap around.");

DECLARE_ELEMENTWISE_OP(abs, functors::Abs)
    .doc("Takes each element's absolute value. A signed type's lowest value stays as it is.");

DECLARE_ELEMENTWISE_OP(add, functors::Add).commutative().doc("Adds x and y. Integers wrap around.");

DECLARE_ELEMENTWISE_OP(subtract, functors::Subtract)
    .alias("sub")
    .alias("Sub")
    .doc("Subtracts y from x. Integers wrap around.");

DECLARE_ELEMENTWISE_OP(multiply, functors::Multiply)
    .commutative()
    .alias("Mul")
    .doc("Multiplies x by y. Integers wrap around.");

DECLARE_ELEMENTWISE_OP(divide, functors::Divide)
    .alias("Div")
    .alias("realdiv")
    .alias("RealDiv")
    .doc("Divides x by y. Integer division truncates towards zero and refuses a zero divisor.");

DECLARE_ELEMENTWISE_OP(maximum, functors::Maximum)
    .commutative()
    .doc("Takes the greater of x and y. If either is NaN, so is the result.");

DECLARE_ELEMENTWISE_OP(minimum, functors::Minimum)
    .commutative()
    .doc("Takes the lesser of x and y. If either is NaN, so is the result.");

DECLARE_ELEMENTWISE_OP(sign, functors::Sign)
    .doc("Gives -1, 0 or 1 by the sign of each element. NaN stays.");

DECLARE_ELEMENTWISE_OP(square, functors::Square).doc("Squares each element. Integers wrap around.");

DECLARE_ELEMENTWISE_OP(cube, functors::Cube).doc("Cubes each element. Integers wrap around.");

DECLARE_ELEMENTWISE_OP(reciprocal, functors::Reciprocal).alias("Reciprocal").doc("Computes 1 / x.");

DECLARE_ELEMENTWISE_OP(sqrt, functors::Sqrt).doc("Takes the square root of each element.");

DECLARE_ELEMENTWISE_OP(rsqrt, functors::Rsqrt).doc("Computes 1 / sqrt(x).");

DECLARE_ELEMENTWISE_OP(pow, functors::Pow)
    .alias("Pow")
    .doc(
        "Raises x to the power y.\n\nIntegers wrap around, and to a negative power every integer "
        "but 1 and -1 gives 0.");

DECLARE_ELEMENTWISE_OP(squared_difference, functors::SquaredDifference)
    .alias("squaredsubtract")
    .alias("squareddifference")
    .doc("Computes (x - y)^2. Integers wrap around.")
    .commutative();

DECLARE_ELEMENTWISE_OP(multiply_no_nan, functors::MultiplyNoNan)
    .doc("Multiplies x by y, but gives 0 wherever y is 0.");

DECLARE_ELEMENTWISE_OP(divide_no_nan, functors::DivideNoNan)
    .doc("Divides x by y, but gives 0 wherever y is 0.");

DECLARE_ELEMENTWISE_OP(floor_divide, functors::FloorDivide)
    .alias("floordiv")
    .doc("Computes floor(x / y). An integer divisor of zero is refused.");

DECLARE_ELEMENTWISE_OP(truncate_divide, functors::TruncateDivide)
    .alias("truncatediv")
    .doc("Computes x / y, rounded towards zero. An integer divisor of zero is refused.");

DECLARE_ELEMENTWISE_OP(floor_mod, functors::FloorMod)
    .alias("mod")
    .alias("floormod")
    .doc(
        "Takes the remainder of x / y that has the sign of y. An integer divisor of zero is "
        "refused.");

DECLARE_ELEMENTWISE_OP(truncate_mod, functors::TruncateMod)
    .alias("fmod")
    .doc(
        "Takes the remainder of x / y that has the sign of x. An integer divisor of zero is "
        "refused.");

DECLARE_ELEMENTWISE_OP(reverse_subtract, functors::Subtract)
    .alias("reversesubtract")
    .alias("RSub")
    .doc("Computes subtract(y, x).")
    .implementation(run_reversed<functors::Subtract>);

DECLARE_ELEMENTWISE_OP(reverse_divide, functors::Divide)
    .alias("reversedivide")
    .alias("RDiv")
    .doc("Computes divide(y, x).")
    .implementation(run_reversed<functors::Divide>);

DECLARE_ELEMENTWISE_OP(reverse_mod, functors::FloorMod)
    .alias("reversemod")
    .doc("Computes floor_mod(y, x).")
    .implementation(run_reversed<functors::FloorMod>);

DECLARE_ELEMENTWISE_OP(floor, functors::Floor).alias("Floor").doc("Rounds each element down.");

DECLARE_ELEMENTWISE_OP(ceil, functors::Ceil).doc("Rounds each element up.");

DECLARE_ELEMENTWISE_OP(trunc, functors::Trunc).doc("Rounds each element towards zero.");

DECLARE_ELEMENTWISE_OP(round, functors::Round)
    .alias("rint")
    .doc("Rounds each element to the nearest whole number, with ties to the even one.");

DECLARE_ELEMENTWISE_OP(round_half_away, functors::RoundHalfAway)
    .doc("Rounds each element to the nearest whole number, with ties away from zero.");

}  // namespace ndops
