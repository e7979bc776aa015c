// Joining tensors and taking them apart.

#include <algorithm>

#include "core/integer_math.h"
#include "core/slots/elementwise.h"
#include "ops/shape/view_op.h"

namespace ndops {
namespace {

/// The size of each part that split makes of an axis of `size`.
IntList part_sizes(const OpArguments& op, int64_t size) {
  IntList sizes = op.attr<IntList>("sizes");
  const auto count = op.attr<int64_t>("count");
  if (sizes.empty()) {
    REQUIRE_TRUE(count >= 1 && count <= kMaxParts, "give sizes, or a count from 1 to {}, got {}",
                 kMaxParts, count);
    REQUIRE_TRUE(size % count == 0 || op.attr<bool>("uneven"),
                 "{} does not divide into {} equal parts", size, count);
    const int64_t largest = ceil_divide(size, count);
    for (int64_t left = size; std::ssize(sizes) < count; left -= sizes.back()) {
      sizes.push_back(std::min(largest, left));
    }
    return sizes;
  }
  REQUIRE_TRUE(count == 0 || count == std::ssize(sizes), "count is {}, but there are {} sizes",
               count, sizes.size());
  const auto open = std::ranges::find(sizes, -1);
  if (open != sizes.end()) *open = 0;
  int64_t total = 0;
  for (const int64_t part : sizes) {
    REQUIRE_TRUE(part >= 0, "sizes must not be negative, but for one -1; got {}", part);
    total = checked_add(total, part);
  }
  REQUIRE_TRUE(open == sizes.end() ? total == size : total <= size,
               "the sizes add up to {}, but the axis has the size {}", total, size);
  if (open != sizes.end()) *open = size - total;
  return sizes;
}

}  // namespace

DECLARE_OP(concat)
    .alias("concat_v2")
    .alias("concatv2")
    .alias("ParallelConcat")
    .family("shape")
    .doc("Joins tensors along an axis that they already have.")
    .variadic_input("x", "Tensors of one dtype whose shapes differ only along the axis.")
    .attr("axis", 0, "A negative one counts from the end.")
    .output("result", "The tensors, one after another.")
    .any_strides("result")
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

DECLARE_OP(stack)
    .alias("pack")
    .alias("Pack")
    .alias("parallel_stack")
    .family("shape")
    .doc("Joins tensors along a new axis, such as images into a batch.")
    .variadic_input("x", "Tensors of one dtype and shape.")
    .attr("axis", 0, "The new axis's place in the result; a negative one counts from its end.")
    .output("result", "Holds input k at index k of the axis.")
    .helper(helpers::copy);

DECLARE_TYPES(stack) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(stack) {
  const TensorSpec& first = op.input("x");
  for (int i = 1; i < op.input_count("x"); ++i) {
    REQUIRE_TRUE(op.input("x", i) == first,
                 "the inputs must be alike, but input 0 is {} and input {} is {}", first, i,
                 op.input("x", i));
  }
  Shape shape = first.shape;
  shape.insert(normalize_axis(op.attr<int64_t>("axis"), first.rank() + 1), op.input_count("x"));
  op.set_output("result", first.dtype, shape);
}

OP_IMPL(stack) {
  const auto axis = static_cast<int>(op.attr<int64_t>("axis"));
  for (int i = 0; i < op.input_count("x"); ++i) {
    op.output("result").select(axis, i).copy_from(op.input("x", i), op.launch());
  }
}

DECLARE_OP(split)
    .alias("split_v")
    .family("shape")
    .doc("Cuts a tensor into parts along an axis.")
    .input("x", "The values.")
    .attr("sizes", IntList{}, "The size of each part. One may be -1, to take what is left.")
    .attr("axis", 0, "A negative one counts from the end.")
    .attr("count", 0, "The number of equal parts, where no sizes are given.")
    .attr("uneven", false,
          "Whether count need not divide the size. The parts then round up, and the last are "
          "smaller.")
    .attribute_input("sizes")
    .attribute_input("axis")
    .variadic_output("result", "A view of x for each part.")
    .view_of("x");

DECLARE_TYPES(split) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(split) {
  const TensorSpec& x = op.input("x");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  Shape part = x.shape;
  for (const int64_t size : part_sizes(op, x.shape[axis])) {
    part[axis] = size;
    op.set_output("result", x.dtype, part);
  }
}

OP_IMPL(split) {
  const Tensor& x = op.input("x");
  const auto axis = static_cast<int>(op.attr<int64_t>("axis"));
  int part = 0;
  int64_t start = 0;
  for (const int64_t size : part_sizes(op, x.dim(axis))) {
    op.set_output("result", x.slice(axis, start, size), part++);
    start += size;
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
