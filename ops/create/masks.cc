// Tensors of two values, in a pattern that comparing indices gives.

#include <algorithm>
#include <limits>

#include "ops/create/counting.h"
#include "ops/index/indices.h"
#include "ops/staging.h"

namespace ndops {
namespace {

constexpr int64_t kUnbounded = std::numeric_limits<int64_t>::max();

/// [rows, columns], true where lowest <= column - row <= highest.
Tensor band_mask(const LaunchContext& context, int64_t rows, int64_t columns, int64_t lowest,
                 int64_t highest) {
  const Tensor column = counting(context, columns);
  const auto compare = [&](std::string_view test, int64_t diagonal) {
    const Tensor edge = counting(context, rows, std::clamp(diagonal, -rows, columns));
    return call(test, {column, edge.reshape({rows, 1})}, {}, context)[0];
  };
  if (lowest <= -rows) return compare("less_equal", highest);
  if (highest >= columns) return compare("greater_equal", lowest);
  return call("boolean_and", {compare("greater_equal", lowest), compare("less_equal", highest)}, {},
              context)[0];
}

OpBuilder& uses_masks(OpBuilder& types) {
  return uses_index_helpers(types).composed_of(
      {"boolean_and", "boolean_or", "equal", "greater_equal", "less", "less_equal", "select"});
}

Tensor device_scalar(const OpContext& op, double value) {
  return scalar_of(op.output_spec("result").dtype, value).to(op.launch().device, op.launch());
}

void declare_band(OpBuilder& types) {
  types.family("index").output("result", "The shape of x.").in_place("x");
  uses_masks(types).allow("x", kNumbersAndBool).same("result", "x");
}

void shape_band(ShapeContext& op) {
  const TensorSpec& x = op.input("x");
  REQUIRE_TRUE(x.rank() >= 2, "x must be [..., rows, columns], got the shape {}", x.shape);
  op.set_output("result", x.dtype, x.shape);
}

void keep_band(OpContext& op, int64_t lowest, int64_t highest) {
  const Tensor& x = op.input("x");
  const Tensor mask = band_mask(op.launch(), x.dim(-2), x.dim(-1), lowest, highest);
  call("select", {mask, x, device_scalar(op, 0)}, {}, op.launch(), {op.output("result")});
}

void declare_matrix(OpBuilder& types) {
  types.family("create")
      .required_attr<int64_t>("rows", "The number of rows.")
      .attr("columns", -1, "The number of columns; -1 means as many as rows.")
      .attr("diagonal", 0, "0 is the main diagonal, and positive ones lie above it.")
      .attr("batch_shape", IntList{}, "Leading axes, along which the matrix repeats.")
      .attr("dtype", DType::float32, "The result's dtype.")
      .attribute_input("rows")
      .attribute_input("columns")
      .output("result", "[batch_shape..., rows, columns].");
  uses_masks(types).allow("result", kNumbersAndBool);
}

void shape_matrix(ShapeContext& op) {
  const auto rows = op.attr<int64_t>("rows");
  const auto columns = op.attr<int64_t>("columns");
  const Shape shape =
      joined(Shape(op.attr<IntList>("batch_shape")), {rows, columns == -1 ? rows : columns});
  element_count(shape);
  op.set_output("result", op.attr<DType>("dtype"), shape);
}

void write_band(OpContext& op, int64_t lowest, int64_t highest) {
  const Tensor& result = op.output("result");
  const Tensor mask = band_mask(op.launch(), result.dim(-2), result.dim(-1), lowest, highest);
  convert_into(op.launch(), mask.broadcast_to(result.shape()), result);
}

}  // namespace

DECLARE_OP(eye).doc("Makes a matrix with ones on a diagonal and zeros elsewhere.");

DECLARE_TYPES(eye) {
  declare_matrix(types);
}

DECLARE_SHAPE_FN(eye) {
  shape_matrix(op);
}

OP_IMPL(eye) {
  write_band(op, op.attr<int64_t>("diagonal"), op.attr<int64_t>("diagonal"));
}

DECLARE_OP(tri).doc("Makes a matrix with ones on and below a diagonal, and zeros above.");

DECLARE_TYPES(tri) {
  declare_matrix(types);
}

DECLARE_SHAPE_FN(tri) {
  shape_matrix(op);
}

OP_IMPL(tri) {
  write_band(op, -kUnbounded, op.attr<int64_t>("diagonal"));
}

DECLARE_OP(triu)
    .doc("Keeps the upper triangle of matrices, and sets the rest to zero.")
    .input("x", "[..., rows, columns].")
    .attr("diagonal", 0, "The lowest diagonal to keep: 0 is the main one, and 1 lies above it.")
    .attribute_input("diagonal");

DECLARE_TYPES(triu) {
  declare_band(types);
}

DECLARE_SHAPE_FN(triu) {
  shape_band(op);
}

OP_IMPL(triu) {
  keep_band(op, op.attr<int64_t>("diagonal"), kUnbounded);
}

DECLARE_OP(tril)
    .doc("Keeps the lower triangle of matrices, and sets the rest to zero.")
    .input("x", "[..., rows, columns].")
    .attr("diagonal", 0, "The highest diagonal to keep: 0 is the main one, and 1 lies above it.")
    .attribute_input("diagonal");

DECLARE_TYPES(tril) {
  declare_band(types);
}

DECLARE_SHAPE_FN(tril) {
  shape_band(op);
}

OP_IMPL(tril) {
  keep_band(op, -kUnbounded, op.attr<int64_t>("diagonal"));
}

DECLARE_OP(matrix_band_part)
    .alias("band_part")
    .doc("Keeps a band around the main diagonal of matrices, and sets the rest to zero.")
    .input("x", "[..., rows, columns].")
    .required_attr<int64_t>("lower", "How many diagonals below it to keep; if negative, all.")
    .required_attr<int64_t>("upper", "How many diagonals above it to keep; if negative, all.")
    .attribute_input("lower")
    .attribute_input("upper");

DECLARE_TYPES(matrix_band_part) {
  declare_band(types);
}

DECLARE_SHAPE_FN(matrix_band_part) {
  shape_band(op);
}

OP_IMPL(matrix_band_part) {
  const auto reach = [&](const char* name) {
    return op.attr<int64_t>(name) < 0 ? kUnbounded : op.attr<int64_t>(name);
  };
  keep_band(op, -reach("lower"), reach("upper"));
}

DECLARE_OP(onehot)
    .alias("one_hot")
    .family("create")
    .doc("Turns each index into a vector that is on at that index and off elsewhere.")
    .input("indices", "Of any shape. One that is out of range gives a vector that is all off.")
    .required_attr<int64_t>("depth", "The length of the vectors.")
    .attr("axis", -1, "Their axis in the result; a negative one counts from its end.")
    .attr("on", 1.0, "The value at the index.")
    .attr("off", 0.0, "The value elsewhere.")
    .attr("wrap_negative", false, "Whether indices from -depth to -1 count from the end.")
    .attr("dtype", DType::float32, "The result's dtype.")
    .attribute_input("depth")
    .output("result", "The shape of indices, with depth inserted at the axis.");

DECLARE_TYPES(onehot) {
  uses_masks(types).allow("indices", kIndexTypes).allow("result", kNumbersAndBool);
}

DECLARE_SHAPE_FN(onehot) {
  const auto depth = op.attr<int64_t>("depth");
  const auto dtype = op.attr<DType>("dtype");
  REQUIRE_TRUE(depth >= 0, "depth must not be negative, got {}", depth);
  require_holds_attr(op, "on", dtype);
  require_holds_attr(op, "off", dtype);
  Shape shape = op.input("indices").shape;
  shape.insert(normalize_axis(op.attr<int64_t>("axis"), shape.size() + 1), depth);
  op.set_output("result", dtype, shape);
}

OP_IMPL(onehot) {
  const LaunchContext& context = op.launch();
  const Tensor& result = op.output("result");
  const auto depth = op.attr<int64_t>("depth");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), result.rank());
  const Shape shape{count_between(result.shape(), 0, axis), depth,
                    count_between(result.shape(), axis + 1, result.rank())};
  const Tensor indices =
      as_dense(context, op.input("indices"), DType::int64).reshape({shape[0], 1, shape[2]});
  const auto hits_from = [&](int64_t first) {
    return call("equal", {indices, counting(context, depth, first).reshape({depth, 1})}, {},
                context)[0];
  };
  const Tensor hot = hits_from(0);
  if (op.attr<bool>("wrap_negative"))
    call("boolean_or", {hot, hits_from(-depth)}, {}, context, {hot});
  call("select",
       {hot, device_scalar(op, op.attr<double>("on")), device_scalar(op, op.attr<double>("off"))},
       {}, context, {result.reshape(shape)});
}

DECLARE_OP(sequence_mask)
    .family("create")
    .doc("Marks the first steps of each sequence, up to its length.")
    .input("lengths", "Of any shape.")
    .attr("steps", -1, "The size of the new axis; -1 means the greatest length.")
    .attr("dtype", DType::boolean, "The result's dtype.")
    .attribute_input("steps")
    .output("result", "The shape of lengths, then steps: 1 where the step is below the length.");

DECLARE_TYPES(sequence_mask) {
  uses_masks(types).allow("lengths", kIndexTypes).allow("result", kNumbersAndBool);
}

DECLARE_SHAPE_FN(sequence_mask) {
  const auto steps = op.attr<int64_t>("steps");
  REQUIRE_TRUE(steps >= -1, "steps must be -1 or more, got {}", steps);
  op.set_output("result", op.attr<DType>("dtype"),
                joined(op.input("lengths").shape, {steps == -1 ? kUnknownSize : steps}));
}

OP_IMPL(sequence_mask) {
  const LaunchContext& context = op.launch();
  const Tensor& lengths = op.input("lengths");
  auto steps = op.attr<int64_t>("steps");
  if (steps == -1) steps = std::max<int64_t>(bounds_of(context, lengths).highest, 0);
  const Tensor& result = op.allocate_output("result", joined(lengths.shape(), {steps}));
  const Tensor column = lengths.reshape(joined(lengths.shape(), {1}), context);
  convert_into(context, call("less", {counting(context, steps), column}, {}, context)[0], result);
}

}  // namespace ndops
