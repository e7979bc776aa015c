// Products of 8-bit integers with zero points. They run on the floating-point kernels, in a dtype
// that holds every partial sum exactly.

#include "ops/convolution/layer.h"
#include "ops/staging.h"

namespace ndops {
namespace {

constexpr DTypeSet kBytes{DType::int8, DType::uint8};
constexpr int64_t kGreatestProduct = 255 * 255;

DType exact_dtype(int64_t depth) {
  return depth <= (1 << 24) / kGreatestProduct ? DType::float32 : DType::float64;
}

/// `values` less their zero point, which may be undefined.
Tensor centred(const LaunchContext& context, const Tensor& values, const Tensor& zero,
               DType dtype) {
  if (!zero.defined()) return as_dtype(context, values, dtype);
  return call("subtract", {values, as_dtype(context, zero, dtype)}, {}, context)[0];
}

void set_sums(OpContext& op, const Tensor& sums, int64_t depth) {
  // A float would saturate where an integer wraps around.
  const bool may_wrap = depth > INT32_MAX / kGreatestProduct;
  call("cast", {may_wrap ? as_dtype(op.launch(), sums, DType::int64) : sums},
       {{"dtype", DType::int32}}, op.launch(), {op.output("result")});
}

Shape product_shape(const Shape& a, const Shape& b) {
  REQUIRE_TRUE(!a.empty() && !b.empty() && a.back() == b[std::max(b.size() - 2, 0)],
               "the rows of a and the columns of b must be as long, got the shapes {} and {}", a,
               b);
  const auto batch = [](const Shape& whole) {
    return Shape(std::span(whole).first(std::max(whole.size() - 2, 0)));
  };
  Shape shape = broadcast_shapes(batch(a), batch(b));
  if (a.size() > 1) shape.push_back(a[a.size() - 2]);
  if (b.size() > 1) shape.push_back(b.back());
  return shape;
}

/// The shape in which a zero point meets its operand. `depth_axis` is the one that is summed over.
Shape zero_shape(const OpArguments& op, std::string_view name, std::string_view operand,
                 int depth_axis) {
  Shape shape = op.input(name).shape;
  if (element_count(shape) == 1) return {};
  if (shape.size() == 1) shape.insert(depth_axis + 2, 1);
  const Shape& whole = op.input(operand).shape;
  REQUIRE_TRUE(shape[shape.size() + depth_axis] == 1 && broadcast_shapes(shape, whole) == whole,
               "{} must have one element, or one for each {} of {}, got shape {}", name,
               depth_axis == -1 ? "row" : "column", whole, op.input(name).shape);
  return shape;
}

}  // namespace

DECLARE_OP(matmul_integer)
    .family("linalg")
    .doc(
        "Multiplies matrices of 8-bit integers less their zero points, exactly.\n\n"
        "The shapes are those of matmul. Sums beyond int32 wrap around.")
    .input("a", "[batch..., m, k] or [k].")
    .input("b", "[batch..., k, n] or [k].")
    .optional_input("a_zero_point", "One element, or one a row: [m] or [batch..., m, 1].")
    .optional_input("b_zero_point", "One element, or one a column: [n] or [batch..., 1, n].")
    .output("result", "[batch..., m, n].")
    .composed_of({"cast", "subtract", "matmul"});

DECLARE_TYPES(matmul_integer) {
  types.allow("a", kBytes).allow("b", kBytes).same("a_zero_point", "a").same("b_zero_point", "b");
  types.allow("result", {DType::int32});
}

DECLARE_SHAPE_FN(matmul_integer) {
  if (op.has_input("a_zero_point")) zero_shape(op, "a_zero_point", "a", -1);
  if (op.has_input("b_zero_point")) zero_shape(op, "b_zero_point", "b", -2);
  op.set_output("result", DType::int32, product_shape(op.input("a").shape, op.input("b").shape));
}

OP_IMPL(matmul_integer) {
  const LaunchContext& context = op.launch();
  const int64_t depth = op.input("a").dim(-1);
  const auto operand = [&](std::string_view name, std::string_view zero_name, int depth_axis) {
    Tensor zero = op.input(zero_name);
    if (zero.defined()) zero = zero.reshape(zero_shape(op, zero_name, name, depth_axis), context);
    return centred(context, op.input(name), zero, exact_dtype(depth));
  };
  const Tensor a = operand("a", "a_zero_point", -1);
  const Tensor b = operand("b", "b_zero_point", -2);
  set_sums(op, call("matmul", {a, b}, {}, context)[0], depth);
}

DECLARE_OP(convolution_integer)
    .family("convolution")
    .doc(
        "Convolves 8-bit integers less their zero points, exactly.\n\n"
        "The shapes are those of convolution. Padding counts as the zero point, and sums beyond "
        "int32 wrap around.")
    .input("x", "[batch, spatial..., channels].", Layout::nhwc)
    .input("weights", "[spatial..., channels / groups, outputs].")
    .optional_input("x_zero_point", "A scalar.")
    .optional_input("weights_zero_point", "A scalar, or [outputs].")
    .attr("window", Window(),
          "Over the spatial axes, with the weights' sizes. None given means no stride or padding.")
    .attr("groups", 1, "Splits the channels and the outputs into this many separate convolutions.")
    .output("result", "[batch, spatial..., outputs].", Layout::nhwc)
    .composed_of({"cast", "subtract", "convolution"});

DECLARE_TYPES(convolution_integer) {
  types.allow("x", kBytes).allow("weights", kBytes).allow("result", {DType::int32});
  types.same("x_zero_point", "x").same("weights_zero_point", "weights");
}

DECLARE_SHAPE_FN(convolution_integer) {
  const Shape& x = op.input("x").shape;
  const Shape& weights = op.input("weights").shape;
  REQUIRE_TRUE(x.size() >= 3 && x.size() <= 5 && weights.size() == x.size(),
               "x and weights must have one rank from 3 to 5, got the shapes {} and {}", x,
               weights);
  const auto require_scalar_or = [&](std::string_view name, int64_t size) {
    REQUIRE_TRUE(
        !op.has_input(name) || op.input(name).rank() == 0 || op.input(name).shape == Shape{size},
        "{} must be a scalar or [{}], got shape {}", name, size, op.input(name).shape);
  };
  require_scalar_or("x_zero_point", 1);
  require_scalar_or("weights_zero_point", weights.back());
  Window window = op.attr<Window>("window");
  if (window.rank() == 0) window = Window::of(Shape(std::span(weights).first(x.size() - 2)));
  const int64_t groups = op.attr<int64_t>("groups");
  op.set_output("result", DType::int32,
                convolution_spec(DType::float32, x, weights, window, groups).output);
}

OP_IMPL(convolution_integer) {
  const LaunchContext& context = op.launch();
  const Tensor& weights = op.input("weights");
  const int64_t depth = weights.size() / weights.dim(-1);
  const DType dtype = exact_dtype(depth);
  // Winograd's transforms would round.
  const std::string algorithm = weights.dim(-2) == 1 ? "direct" : "gemm";
  const Tensor sums = call("convolution",
                           {centred(context, op.input("x"), op.input("x_zero_point"), dtype),
                            centred(context, weights, op.input("weights_zero_point"), dtype)},
                           {{"window", op.attr<Window>("window")},
                            {"groups", op.attr<int64_t>("groups")},
                            {"algorithm", algorithm}},
                           context)[0];
  set_sums(op, sums, depth);
}

}  // namespace ndops
