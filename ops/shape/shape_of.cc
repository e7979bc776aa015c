// Shapes as tensors, for graphs that compute with them.

#include <algorithm>
#include <limits>

#include "core/slots/elementwise.h"
#include "ops/reduce/axes.h"
#include "ops/shape/axes.h"
#include "ops/shape/view_op.h"

namespace ndops {
namespace {

void declare_measure(OpBuilder& types) {
  types.attr("dtype", DType::int64, "The result's dtype.").one_of({DType::int32, DType::int64});
  types.helper(helpers::copy).allow("result", kIndices);
}

void declare_measure_of_x(OpBuilder& types) {
  declare_measure(types);
  types.allow("x", kAllDTypes).spec_only("x");
}

void write_sizes(OpContext& op, const Shape& sizes, int index = 0) {
  const Tensor& result = op.output("result", index);
  const Tensor host =
      result.device().is_cpu() ? result : Tensor::empty(result.dtype(), result.shape());
  dispatch<kIndices>(host.dtype(), [&]<class T>() {
    for (int i = 0; i < sizes.size(); ++i) {
      REQUIRE_TRUE(sizes[i] <= std::numeric_limits<T>::max(), "the size {} does not fit {}",
                   sizes[i], host.dtype());
      host.mutable_data<T>()[i] = static_cast<T>(sizes[i]);
    }
  });
  result.copy_from(host, op.launch());
}

Shape chosen_sizes(const OpArguments& op) {
  const Shape& shape = op.input("x").shape;
  const auto place = [&](const char* name) {
    const auto axis = op.attr<int64_t>(name);
    return static_cast<int>(
        std::clamp<int64_t>(axis < 0 ? axis + shape.size() : axis, 0, shape.size()));
  };
  return sizes_between(shape, place("begin"), std::max(place("begin"), place("end")));
}

Shape common_shape(const OpArguments& op) {
  const Shape first(op.attr<IntList>("first"));
  const Shape second(op.attr<IntList>("second"));
  element_count(first);
  element_count(second);
  return broadcast_shapes(first, second);
}

Shape sizes_after_reduction(const OpArguments& op) {
  const Shape shape(op.attr<IntList>("shape"));
  element_count(shape);
  return reduced_shape(shape, chosen_axes(op, shape.size()), op.attr<bool>("keep_dims"));
}

}  // namespace

DECLARE_OP(shape_of)
    .alias("shape")
    .family("shape")
    .doc("Gives a tensor's sizes, or those of the axes begin:end as Python counts them.")
    .input("x", "Only its shape is read.")
    .attr("begin", 0, "The first axis.")
    .attr("end", kMaxRank, "The axis at which to stop, which is not taken.")
    .output("result", "A vector.");

DECLARE_TYPES(shape_of) {
  declare_measure_of_x(types);
}

DECLARE_SHAPE_FN(shape_of) {
  op.set_output("result", op.attr<DType>("dtype"), {chosen_sizes(op).size()});
}

OP_IMPL(shape_of) {
  write_sizes(op, chosen_sizes(op));
}

DECLARE_OP(rank)
    .family("shape")
    .doc("Counts a tensor's axes.")
    .input("x", "Only its shape is read.")
    .output("result", "A scalar.");

DECLARE_TYPES(rank) {
  declare_measure_of_x(types);
}

DECLARE_SHAPE_FN(rank) {
  op.set_output("result", op.attr<DType>("dtype"), {});
}

OP_IMPL(rank) {
  write_sizes(op, {op.input("x").rank()});
}

DECLARE_OP(size)
    .family("shape")
    .doc("Counts a tensor's elements.")
    .input("x", "Only its shape is read.")
    .output("result", "A scalar.");

DECLARE_TYPES(size) {
  declare_measure_of_x(types);
}

DECLARE_SHAPE_FN(size) {
  op.set_output("result", op.attr<DType>("dtype"), {});
}

OP_IMPL(size) {
  write_sizes(op, {op.input("x").size()});
}

DECLARE_OP(size_at)
    .family("shape")
    .doc("Gives a tensor's size along one axis.")
    .input("x", "Only its shape is read.")
    .required_attr<int64_t>("axis", "A negative one counts from the end.")
    .attribute_input("axis")
    .output("result", "A scalar.");

DECLARE_TYPES(size_at) {
  declare_measure_of_x(types);
}

DECLARE_SHAPE_FN(size_at) {
  normalize_axis(op.attr<int64_t>("axis"), op.input("x").rank());
  op.set_output("result", op.attr<DType>("dtype"), {});
}

OP_IMPL(size_at) {
  write_sizes(op, {op.input("x").dim(op.attr<int64_t>("axis"))});
}

DECLARE_OP(broadcast_dynamic_shape)
    .family("shape")
    .doc("Gives the shape to which two shapes broadcast.")
    .required_attr<IntList>("first", "One shape.")
    .required_attr<IntList>("second", "The other.")
    .attribute_input("first")
    .attribute_input("second")
    .output("result", "A vector as long as the longer of them.");

DECLARE_TYPES(broadcast_dynamic_shape) {
  declare_measure(types);
}

DECLARE_SHAPE_FN(broadcast_dynamic_shape) {
  op.set_output("result", op.attr<DType>("dtype"), {common_shape(op).size()});
}

OP_IMPL(broadcast_dynamic_shape) {
  write_sizes(op, common_shape(op));
}

DECLARE_OP(shapes_of)
    .alias("shape_n")
    .family("shape")
    .doc("Gives the sizes of several tensors.")
    .variadic_input("x", "Only their shapes are read.")
    .variadic_output("result", "A vector for each.");

DECLARE_TYPES(shapes_of) {
  declare_measure_of_x(types);
}

DECLARE_SHAPE_FN(shapes_of) {
  for (int k = 0; k < op.input_count("x"); ++k) {
    op.set_output("result", op.attr<DType>("dtype"), {op.input("x", k).rank()});
  }
}

OP_IMPL(shapes_of) {
  for (int k = 0; k < op.input_count("x"); ++k) write_sizes(op, op.input("x", k).shape(), k);
}

DECLARE_OP(evaluate_reduction_shape)
    .family("shape")
    .doc("Gives the shape that a reduction such as reduce_sum makes of another.")
    .required_attr<IntList>("shape", "The shape before.")
    .attr("axes", IntList{}, "The axes that are reduced; none given means all.")
    .attribute_input("shape")
    .attribute_input("axes")
    .attr("keep_dims", false, "Whether the reduced axes stay, with size 1.")
    .output("result", "A vector of sizes.");

DECLARE_TYPES(evaluate_reduction_shape) {
  declare_measure(types);
}

DECLARE_SHAPE_FN(evaluate_reduction_shape) {
  op.set_output("result", op.attr<DType>("dtype"), {sizes_after_reduction(op).size()});
}

OP_IMPL(evaluate_reduction_shape) {
  write_sizes(op, sizes_after_reduction(op));
}

}  // namespace ndops
