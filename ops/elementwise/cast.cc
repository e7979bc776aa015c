#include "core/slots/elementwise.h"
#include "ndops/op.h"

namespace ndops {

DECLARE_OP(identity)
    .alias("linear")
    .family("elementwise")
    .doc("Copies a tensor. With a supplied output, it assigns to any view.")
    .input("x", "The values.")
    .output("result", "A contiguous copy that shares no memory with x.")
    .in_place("x")
    .helper(helpers::copy);

DECLARE_TYPES(identity) {
  types.allow("x", kAllDTypes).same("result", "x");
}

DECLARE_SHAPE_FN(identity) {
  op.set_output("result", op.input("x").dtype, op.input("x").shape);
}

OP_IMPL(identity) {
  op.output("result").copy_from(op.input("x"), op.launch());
}

DECLARE_OP(cast)
    .alias("Cast")
    .family("elementwise")
    .doc(
        "Converts each element to another dtype.\n\n"
        "Floats round to the nearest value, ties to even. A float becomes an integer by truncation "
        "towards zero, saturating at the type's limits, and NaN becomes 0. Integers wrap around. "
        "Anything but zero is true.")
    .input("x", "The values.")
    .required_attr<DType>("dtype", "The result's dtype.")
    .output("result", "The shape of x.")
    .in_place("x")
    .elementwise()
    .helper(helpers::convert);

DECLARE_TYPES(cast) {
  types.allow("x", kNumbersAndBool).allow("result", kNumbersAndBool);
}

DECLARE_SHAPE_FN(cast) {
  op.set_output("result", op.attr<DType>("dtype"), op.input("x").shape);
}

OP_IMPL(cast) {
  helpers::convert(op.launch(), op.input("x"), op.output("result"));
}

}  // namespace ndops
