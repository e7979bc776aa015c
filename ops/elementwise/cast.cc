#include "core/slots/elementwise.h"
#include "ndops/op.h"

namespace ndops {
namespace {

void run_cast(OpContext& op) {
  helpers::convert(op.launch(), op.input("x"), op.output("result"));
}

/// A cast whose name says its dtype.
template <DType Target>
OpBuilder fixed_cast(std::string_view name) {
  return OpBuilder(name)
      .family("elementwise")
      .doc(fmt::format("Casts to {}.", Target))
      .input("x", "The values.")
      .output("result", "The shape of x.")
      .allow("x", kNumbersAndBool)
      .allow("result", {Target})
      .in_place("x")
      .elementwise()
      .helper(helpers::convert)
      .shape_function(
          [](ShapeContext& op) { op.set_output("result", Target, op.input("x").shape); })
      .implementation(run_cast);
}

const OpRegistration kFixedCasts[] = {fixed_cast<DType::float16>("to_float16"),
                                      fixed_cast<DType::float32>("to_float32"),
                                      fixed_cast<DType::float64>("to_float64").alias("to_double"),
                                      fixed_cast<DType::int32>("to_int32"),
                                      fixed_cast<DType::int64>("to_int64"),
                                      fixed_cast<DType::uint32>("to_uint32"),
                                      fixed_cast<DType::uint64>("to_uint64")};

}  // namespace

DECLARE_OP(identity)
    .alias("linear")
    .alias("old_assign")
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
  run_cast(op);
}

DECLARE_OP(cast_like)
    .family("elementwise")
    .doc("Casts to the dtype of another tensor.")
    .input("x", "The values.")
    .input("like", "Only its dtype matters.")
    .output("result", "The shape of x.")
    .in_place("x")
    .spec_only("like")
    .helper(helpers::convert);

DECLARE_TYPES(cast_like) {
  types.allow("x", kNumbersAndBool).allow("like", kNumbersAndBool).same("result", "like");
}

DECLARE_SHAPE_FN(cast_like) {
  op.set_output("result", op.input("like").dtype, op.input("x").shape);
}

OP_IMPL(cast_like) {
  run_cast(op);
}

DECLARE_OP(assign)
    .alias("set")
    .alias("copy")
    .family("elementwise")
    .doc("Gives what x would hold once y is assigned to it.")
    .input("x", "Only its dtype and shape matter.")
    .input("y", "The values. They broadcast together with x and are cast to its dtype.")
    .output("result", "The broadcast shape.")
    .in_place("x")
    .spec_only("x")
    .helper(helpers::convert);

DECLARE_TYPES(assign) {
  types.allow("x", kNumbersAndBool).allow("y", kNumbersAndBool).same("result", "x");
}

DECLARE_SHAPE_FN(assign) {
  const TensorSpec& x = op.input("x");
  op.set_output("result", x.dtype, broadcast_shapes(x.shape, op.input("y").shape));
}

OP_IMPL(assign) {
  const Tensor& result = op.output("result");
  helpers::convert(op.launch(), op.input("y").broadcast_to(result.shape()), result);
}

DECLARE_OP(bitcast)
    .alias("BitCast")
    .family("elementwise")
    .doc("Reads the bytes of a tensor as another dtype, lowest byte first.")
    .input("x", "For a wider dtype, its last axis holds the parts of each new element.")
    .required_attr<DType>("dtype", "The result's dtype.")
    .output("result",
            "The shape of x, less its last axis for a wider dtype, or with a new last axis for a "
            "narrower one.")
    .helper(helpers::copy)
    .helper(helpers::copy_bytes);

DECLARE_TYPES(bitcast) {
  types.allow("x", kNumbersAndBool).allow("result", kNumbersAndBool);
}

DECLARE_SHAPE_FN(bitcast) {
  const TensorSpec& x = op.input("x");
  const DType dtype = op.attr<DType>("dtype");
  REQUIRE_TRUE(dtype != DType::string, "bytes cannot be read as {}", dtype);
  const int64_t from = size_of(x.dtype);
  const int64_t to = size_of(dtype);
  Shape shape = x.shape;
  if (from > to) shape.push_back(from / to);
  if (from < to) {
    REQUIRE_TRUE(x.rank() > 0 && shape.back() == to / from,
                 "to be read as {}, x needs a last axis of size {}, but it is {}", dtype, to / from,
                 x);
    shape.erase(shape.size() - 1);
  }
  op.set_output("result", dtype, shape);
}

OP_IMPL(bitcast) {
  helpers::copy_bytes(op.launch(), op.contiguous_input("x"), op.output("result"));
}

}  // namespace ndops
