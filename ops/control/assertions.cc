// Checks inside graphs, and the ordering that makes results wait for them.

#include <algorithm>

#include "core/slots/elementwise.h"
#include "ndops/op.h"

namespace ndops {

DECLARE_OP(assert_true)
    .alias("Assert")
    .family("control")
    .doc(
        "Fails with a message unless every element is true.\n\n"
        "A graph runs only what its fetched values need, so tie those to it with after.")
    .input("condition", "Any shape.")
    .attr("message", std::string("assertion failed"), "What the error says.")
    .output("result", "A scalar that is true.")
    .helper(helpers::copy);

DECLARE_TYPES(assert_true) {
  types.allow("condition", {DType::boolean}).same("result", "condition");
}

DECLARE_SHAPE_FN(assert_true) {
  op.set_output("result", DType::boolean, {});
}

OP_IMPL(assert_true) {
  const Tensor flags = op.input("condition").to(Device(), op.launch()).contiguous(op.launch());
  const std::span all(flags.data<bool>(), flags.size());
  const auto& message = op.attr<std::string>("message");
  REQUIRE_TRUE(std::ranges::find(all, false) == all.end(), "{}", message);
  op.output("result").copy_from(Tensor::scalar(true), op.launch());
}

DECLARE_OP(after)
    .family("control")
    .doc("Passes x on, so that a graph computes the prerequisites before whatever uses it.")
    .input("x", "The values.")
    .variadic_input("prerequisites", "Any tensors, such as the results of assert_true.")
    .output("result", "A view of x.")
    .view_of("x");

DECLARE_TYPES(after) {
  types.allow("x", kAllDTypes).allow("prerequisites", kAllDTypes).same("result", "x");
}

DECLARE_SHAPE_FN(after) {
  op.set_output("result", op.input("x").dtype, op.input("x").shape);
}

OP_IMPL(after) {
  op.set_output("result", op.input("x"));
}

}  // namespace ndops
