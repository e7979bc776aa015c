#include "core/slots/window.h"
#include "ndops/op.h"

namespace ndops {

DECLARE_OP(reduce_window)
    .family("window")
    .doc(
        "Takes the maximum, minimum or sum under each position of a sliding window.\n\n"
        "Padding and the holes of base dilation take no part. A window that covers no element "
        "gives 0 for a sum, and otherwise the dtype's lowest or highest value, an infinity for "
        "floats. NaN propagates, integer sums wrap around, and 16-bit floats are summed in "
        "float32. The cost of an element does not grow with the window.")
    .input("x", "The values.")
    .required_attr<Reducer>("reducer", "What to take of each window.")
    .required_attr<Window>("window", "One dimension for each axis of x. Reversal has no effect.")
    .output("result", "One element for each position of the window.")
    .helper(helpers::reduce_window);

DECLARE_TYPES(reduce_window) {
  types.allow("x", kNumbers).same("result", "x");
}

DECLARE_SHAPE_FN(reduce_window) {
  const TensorSpec& x = op.input("x");
  op.set_output("result", x.dtype, op.attr<Window>("window").output_shape(x.shape));
}

OP_IMPL(reduce_window) {
  helpers::reduce_window(op.launch(), op.input("x"), op.attr<Reducer>("reducer"),
                         op.attr<Window>("window"), op.output("result"));
}

}  // namespace ndops
