#include <cmath>

#include "ops/elementwise/along_axis.h"
#include "ops/elementwise/functor_op.h"

namespace ndops {
namespace {

constexpr DTypeSet kCodes{DType::int8,   DType::uint8, DType::int16,
                          DType::uint16, DType::int32, DType::uint32};

/// What quantize_linear and dequantize_linear share.
OpBuilder scaled_op(std::string_view name, std::string_view x_doc) {
  return OpBuilder(name)
      .family("quantization")
      .input("x", x_doc)
      .input("scale",
             "One number; or one for each index of the axis; or, with block_size, the shape of x "
             "with one for each block along the axis.")
      .optional_input("zero_point", "The code of 0, for each scale. Without it, 0.")
      .attr("axis", 1, "Where the scales vary. A negative one counts from the end.")
      .attr("block_size", 0, "How many neighbours along the axis share a scale; 0 for no blocks.")
      .output("result", "The shape of x.")
      .allow("scale", kFloats)
      .helper(helpers::elementwise);
}

bool is_one_number(const Shape& shape) {
  return shape.size() <= 1 && element_count(shape) == 1;
}

void check_scales(const ShapeContext& op) {
  const TensorSpec& x = op.input("x");
  const Shape& scales = op.input("scale").shape;
  if (op.has_input("zero_point")) {
    const Shape& zeros = op.input("zero_point").shape;
    REQUIRE_TRUE(zeros == scales || (is_one_number(zeros) && is_one_number(scales)),
                 "zero_point must have the shape of scale, {}, got {}", scales, zeros);
  }
  const int64_t block = op.attr<int64_t>("block_size");
  REQUIRE_TRUE(block >= 0, "block_size must not be negative, got {}", block);
  if (is_one_number(scales)) return;
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  Shape expected{x.shape[axis]};
  if (block > 0) {
    expected = x.shape;
    expected[axis] = x.shape[axis] / block + (x.shape[axis] % block == 0 ? 0 : 1);
  }
  REQUIRE_TRUE(scales == expected, "scale must be one number or have shape {}, got {}", expected,
               scales);
}

/// A view of `count` blocks of `size` along the axis, from `start` on, with an axis for each.
Tensor blocks_of(const Tensor& tensor, int axis, int64_t start, int64_t count, int64_t size) {
  Shape shape = tensor.shape();
  shape[axis] = size;
  shape.insert(axis, count);
  return tensor.slice(axis, start, count * size).reshape(shape);
}

template <class F>
void run_scaled(OpContext& op) {
  const Tensor& x = op.input("x");
  const Tensor& scale = op.input("scale");
  const Tensor& result = op.output("result");
  const Tensor zero =
      op.has_input("zero_point")
          ? op.input("zero_point")
          : Tensor::scalar(0.0F).to(x.device(), op.launch()).broadcast_to(scale.shape());
  const DType common = promote(promote(x.dtype(), scale.dtype()), DType::float32);
  const auto apply = [&](const Tensor& values, const Tensor& scales, const Tensor& zeros,
                         const Tensor& target) {
    apply_functor<F>(op, common, {&values, &scales, &zeros}, target);
  };
  if (is_one_number(scale.shape())) return apply(x, scale.reshape({}), zero.reshape({}), result);

  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  const int64_t block = op.attr<int64_t>("block_size");
  if (block == 0) {
    return apply(x, along_axis(scale, axis, x.rank()), along_axis(zero, axis, x.rank()), result);
  }
  const auto apply_to_blocks = [&](int64_t first, int64_t count, int64_t size) {
    if (count == 0 || size == 0) return;
    apply(blocks_of(x, axis, first * block, count, size), blocks_of(scale, axis, first, count, 1),
          blocks_of(zero, axis, first, count, 1),
          blocks_of(result, axis, first * block, count, size));
  };
  apply_to_blocks(0, x.dim(axis) / block, block);
  apply_to_blocks(x.dim(axis) / block, 1, x.dim(axis) % block);
}

const OpRegistration kQuantize =
    scaled_op("quantize_linear", "The values.")
        .doc(
            "Turns values into integer codes: round(x / scale) + zero_point.\n\n"
            "It divides in float32 or wider, rounds ties to even and saturates. NaN gives 0.")
        .attr("dtype", DType::uint8, "Of the codes, and so of zero_point.")
        .allow("x", kFloats | DTypeSet{DType::int32})
        .allow("zero_point", kCodes)
        .allow("result", kCodes)
        .shape_function([](ShapeContext& op) {
          check_scales(op);
          const DType dtype = op.attr<DType>("dtype");
          REQUIRE_TRUE(!op.has_input("zero_point") || op.input("zero_point").dtype == dtype,
                       "zero_point is {}, but the attribute dtype is {}",
                       op.input("zero_point").dtype, dtype);
          op.set_output("result", dtype, op.input("x").shape);
        })
        .implementation(run_scaled<functors::Quantize>);

const OpRegistration kDequantize =
    scaled_op("dequantize_linear", "The codes.")
        .doc("Turns integer codes into values of the scale's dtype: (x - zero_point) * scale.")
        .allow("x", kCodes)
        .same("zero_point", "x")
        .same("result", "scale")
        .shape_function([](ShapeContext& op) {
          check_scales(op);
          op.set_output("result", op.input("scale").dtype, op.input("x").shape);
        })
        .implementation(run_scaled<functors::Dequantize>);

constexpr std::array kXAndRange{
    FunctorInput{"x", "The values."},
    FunctorInput{"min", "The range's start: one number, or any that broadcast together with x."},
    FunctorInput{"max", "The range's end, likewise. It must not be below min."}};

}  // namespace

DECLARE_ELEMENTWISE_OP(fake_quant, functors::FakeQuantize, kXAndRange)
    .alias("fake_quant_with_min_max_vars")
    .alias("fake_quant_with_min_max_args")
    .alias("fake_quant_with_min_max_vars_per_channel")
    .alias("fake_quant_with_min_max_args_per_channel")
    .family("quantization")
    .doc(
        "Rounds values to those that evenly spaced codes can hold, as TensorFlow does.\n\n"
        "The range is first shifted so that 0 has a code. Ties round up.")
    .attr("num_bits", 8, "The width of a code.")
    .one_of({2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16})
    .attr("narrow_range", false, "Whether the lowest code goes unused.")
    .implementation([](OpContext& op) {
      const Tensor& result = op.output("result");
      const double first = op.attr<bool>("narrow_range") ? 1 : 0;
      const double last = std::ldexp(1, static_cast<int>(op.attr<int64_t>("num_bits"))) - 1;
      apply_functor<functors::FakeQuantize>(op, result.dtype(),
                                            {&op.input("x"), &op.input("min"), &op.input("max")},
                                            result, {first, last});
    });

}  // namespace ndops
