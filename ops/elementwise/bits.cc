#include "ops/elementwise/functor_op.h"

namespace ndops {
namespace {

constexpr std::array kXAndCount{
    FunctorInput{"x", "The values."},
    FunctorInput{"count",
                 "How many places. It broadcasts together with x, and the two meet in one dtype."}};

/// For a functor that must know how many bits its elements really have.
template <class F>
void run_with_width(OpContext& op) {
  const Tensor& result = op.output("result");
  const functors::Parameters width{8.0 * static_cast<double>(size_of(result.dtype()))};
  if constexpr (F::kArity == 1) {
    apply_functor<F>(op, result.dtype(), {&op.input("x")}, result, width);
  } else {
    apply_functor<F>(op, result.dtype(), {&op.input("x"), &op.input("count")}, result, width);
  }
}

}  // namespace

DECLARE_ELEMENTWISE_OP(bitwise_and, functors::BitwiseAnd)
    .family("bitwise")
    .doc("Keeps the bits that are set in both x and y.")
    .commutative();

DECLARE_ELEMENTWISE_OP(bitwise_or, functors::BitwiseOr)
    .family("bitwise")
    .doc("Keeps the bits that are set in x, y or both.")
    .commutative();

DECLARE_ELEMENTWISE_OP(bitwise_xor, functors::BitwiseXor)
    .family("bitwise")
    .doc("Keeps the bits that are set in just one of x and y.")
    .commutative();

DECLARE_ELEMENTWISE_OP(bitwise_not, functors::BitwiseNot)
    .alias("toggle_bits")
    .family("bitwise")
    .doc("Flips every bit.");

DECLARE_ELEMENTWISE_OP(shift_left, functors::ShiftLeft, kXAndCount)
    .alias("shift_bits")
    .family("bitwise")
    .doc(
        "Shifts bits to the left. A count that is negative or not below the width shifts all out.");

DECLARE_ELEMENTWISE_OP(shift_right, functors::ShiftRight, kXAndCount)
    .alias("rshift_bits")
    .family("bitwise")
    .doc(
        "Shifts bits to the right, keeping any sign. A count that is negative or not below the "
        "width shifts all out.");

DECLARE_ELEMENTWISE_OP(rotate_left, functors::RotateLeft, kXAndCount)
    .alias("cyclic_shift_bits")
    .family("bitwise")
    .doc("Rotates bits to the left, by the count modulo the width.")
    .implementation(run_with_width<functors::RotateLeft>);

DECLARE_ELEMENTWISE_OP(rotate_right, functors::RotateRight, kXAndCount)
    .alias("cyclic_rshift_bits")
    .family("bitwise")
    .doc("Rotates bits to the right, by the count modulo the width.")
    .implementation(run_with_width<functors::RotateRight>);

DECLARE_ELEMENTWISE_OP(bit_count, functors::BitCount)
    .family("bitwise")
    .doc("Counts the bits that are set in each element.")
    .implementation(run_with_width<functors::BitCount>);

}  // namespace ndops
