// Sums and extremes of several tensors, and the sum with a bias.

#include "ops/elementwise/along_axis.h"
#include "ops/elementwise/functor_op.h"

namespace ndops {
namespace {

void infer_combined_shape(ShapeContext& op) {
  const DType dtype = op.input("x").dtype;
  Shape shape = op.input("x").shape;
  for (int i = 1; i < op.input_count("x"); ++i) {
    const TensorSpec& next = op.input("x", i);
    REQUIRE_TRUE(next.dtype == dtype, "input 0 is {}, but input {} is {}", dtype, i, next.dtype);
    shape = broadcast_shapes(shape, next.shape);
  }
  op.set_output("result", dtype, shape);
}

OpBuilder combining_op(std::string_view name, DTypeSet dtypes) {
  return OpBuilder(name)
      .family("elementwise")
      .variadic_input("x", "Tensors of one dtype that broadcast together.")
      .output("result", "The broadcast shape.")
      .allow("x", dtypes)
      .same("result", "x")
      .elementwise()
      .helper(helpers::elementwise)
      .helper(helpers::convert)
      .shape_function(infer_combined_shape);
}

/// Combines the inputs from the left.
template <class F>
void fold_into(const OpContext& op, const Tensor& total) {
  const Tensor* left = &op.input("x");
  const int count = op.input_count("x");
  if (count == 1) helpers::convert(op.launch(), *left, total);
  for (int i = 1; i < count; ++i, left = &total) {
    apply_functor<F>(op, total.dtype(), {left, &op.input("x", i)}, total);
  }
}

template <class F>
void run_fold(OpContext& op) {
  fold_into<F>(op, op.output("result"));
}

void run_mean(OpContext& op) {
  const Tensor& result = op.output("result");
  // The sum of half floats may overflow where their mean does not.
  const DType wide = functors::compute_dtype(result.dtype());
  const Tensor sum =
      wide == result.dtype() ? result : Tensor::empty(wide, result.shape(), result.device());
  fold_into<functors::Add>(op, sum);
  const Tensor count = Tensor::scalar(op.input_count("x")).to(result.device(), op.launch());
  apply_functor<functors::Divide>(op, wide, {&sum, &count}, result);
}

const OpRegistration kAddN = combining_op("add_n", kNumbers)
                                 .alias("mergeadd")
                                 .alias("mergesum")
                                 .alias("addn")
                                 .alias("accumulaten")
                                 .alias("accumulate_n")
                                 .doc("Adds tensors, from the left. Integers wrap around.")
                                 .implementation(run_fold<functors::Add>);

const OpRegistration kMeanN = combining_op("mean_n", kFloats)
                                  .alias("mergeavg")
                                  .doc("Averages tensors, element by element.")
                                  .implementation(run_mean);

const OpRegistration kMaximumN =
    combining_op("maximum_n", kNumbers)
        .alias("mergemax")
        .alias("MergeMax")
        .doc("Takes the greatest of several tensors, element by element. A NaN wins.")
        .implementation(run_fold<functors::Maximum>);

}  // namespace

DECLARE_OP(bias_add)
    .alias("biasadd")
    .family("elementwise")
    .doc("Adds one number to each channel.")
    .input("x", "The values.")
    .input("bias", "[channels].")
    .attr("axis", -1, "The channels' axis. A negative one counts from the end.")
    .output("result", "The shape of x.")
    .in_place("x")
    .any_strides("result")
    .helper(helpers::elementwise);

DECLARE_TYPES(bias_add) {
  types.allow("x", kNumbers).same("bias", "x").same("result", "x");
}

DECLARE_SHAPE_FN(bias_add) {
  const TensorSpec& x = op.input("x");
  const Shape channels{x.shape[normalize_axis(op.attr<int64_t>("axis"), x.rank())]};
  REQUIRE_TRUE(op.input("bias").shape == channels, "bias must have shape {}, got {}", channels,
               op.input("bias").shape);
  op.set_output("result", x.dtype, x.shape);
}

OP_IMPL(bias_add) {
  const Tensor& x = op.input("x");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  const Tensor bias = along_axis(op.input("bias"), axis, x.rank());
  apply_functor<functors::Add>(op, x.dtype(), {&x, &bias}, op.output("result"));
}

}  // namespace ndops
