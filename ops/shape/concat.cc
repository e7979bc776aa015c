// Joining tensors and taking them apart.

#include "core/slots/elementwise.h"
#include "ops/shape/view_op.h"

namespace ndops {

DECLARE_OP(concat)
    .alias("concat_v2")
    .alias("concatv2")
    .family("shape")
    .doc("Joins tensors along an axis that they already have.")
    .variadic_input("x", "Tensors of one dtype whose shapes differ only along the axis.")
    .attr("axis", 0, "A negative one counts from the end.")
    .output("result", "The tensors, one after another.")
    .helper(helpers::copy);

DECLARE_TYPES(concat) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(concat) {
  const TensorSpec& first = op.input("x");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), first.rank());
  Shape joined = first.shape;
  for (int i = 1; i < op.input_count("x"); ++i) {
    const TensorSpec& next = op.input("x", i);
    TensorSpec expected = first;
    if (next.rank() == first.rank()) expected.shape[axis] = next.shape[axis];
    REQUIRE_TRUE(
        next == expected,
        "the inputs may differ only in the size of axis {}, but input 0 is {} and input {} "
        "is {}",
        axis, first, i, next);
    joined[axis] = checked_add(joined[axis], next.shape[axis]);
  }
  op.set_output("result", first.dtype, joined);
}

OP_IMPL(concat) {
  const auto axis = static_cast<int>(op.attr<int64_t>("axis"));
  int64_t start = 0;
  for (int i = 0; i < op.input_count("x"); ++i) {
    const Tensor& part = op.input("x", i);
    op.output("result").slice(axis, start, part.dim(axis)).copy_from(part, op.launch());
    start += part.dim(axis);
  }
}

DECLARE_OP(unstack)
    .alias("unpack")
    .family("shape")
    .doc("Takes a tensor apart along an axis, such as a batch into its images.")
    .input("x", "The values.")
    .attr("axis", 0, "A negative one counts from the end. Its size may be up to 1,048,576.")
    .variadic_output("result", "A view of x for each index of the axis, without that axis.")
    .view_of("x");

DECLARE_TYPES(unstack) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(unstack) {
  // Handles are outside the memory budget, and an empty tensor's axis may be of any size.
  constexpr int64_t kMaxParts = 1 << 20;
  const TensorSpec& x = op.input("x");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  REQUIRE_TRUE(x.shape[axis] <= kMaxParts, "axis {} of the shape {} has more than {} parts", axis,
               x.shape, kMaxParts);
  Shape part = x.shape;
  part.erase(axis);
  for (int64_t i = 0; i < x.shape[axis]; ++i) op.set_output("result", x.dtype, part);
}

OP_IMPL(unstack) {
  const Tensor& x = op.input("x");
  const auto axis = static_cast<int>(op.attr<int64_t>("axis"));
  for (int i = 0; i < x.dim(axis); ++i) op.set_output("result", x.select(axis, i), i);
}

}  // namespace ndops
