// A dense layer is a convolution whose window is one pixel, over one image of all the rows.

#include "ops/convolution/layer.h"

namespace ndops {
namespace {

ConvolutionSpec dense_spec_of(const OpArguments& op) {
  const TensorSpec& x = op.input("x");
  const Shape& weights = op.input("weights").shape;
  REQUIRE_TRUE(x.rank() >= 1, "x must have at least one axis ([..., k]), got a scalar");
  REQUIRE_TRUE(weights.size() == 2 && weights[0] == x.dim(-1),
               "weights must be [{}, n] for x of shape {}, got shape {}", x.dim(-1), x.shape,
               weights);
  const int64_t rows = element_count(Shape(std::span(x.shape).first(x.rank() - 1)));
  return with_epilogue(op, convolution_spec(x.dtype, {1, rows, weights[0]},
                                            {1, weights[0], weights[1]}, Window::of({1}), 1));
}

}  // namespace

DECLARE_OP(dense)
    .alias("xw_plus_b")
    .doc(
        "Applies a fully connected layer along the last axis.\n\n"
        "The result is activation(x * weights + bias + residual). 16-bit floats are summed in "
        "float32. To pack the weights only once, prepare the op.")
    .input("x", "[..., k].")
    .input("weights", "[k, n]. A transposed view costs nothing more.")
    .optional_input("bias", "[n].")
    .optional_input("residual", "The shape of y.")
    .output("y", "[..., n].");

DECLARE_TYPES(dense) {
  declare_layer(types, "weights");
  declare_residual(types);
}

DECLARE_SHAPE_FN(dense) {
  const ConvolutionSpec spec = dense_spec_of(op);
  Shape shape = op.input("x").shape;
  shape.back() = spec.output.back();
  set_result_with_residual(op, spec.dtype, shape);
}

OP_PREPARE(dense) {
  const Tensor& weights = op.constant("weights");
  return prepare_layer(op, dense_spec_of(op), "weights",
                       weights.reshape({1, weights.dim(0), weights.dim(1)}, op.launch()),
                       op.constant("bias"));
}

OP_IMPL(dense) {
  const Tensor& y = op.output("y");
  const int64_t rows = y.size() / y.dim(-1);
  const auto as_image = [&](const Tensor& tensor) {
    return tensor.defined() ? tensor.reshape({1, rows, tensor.dim(-1)}, op.launch()) : tensor;
  };
  const Tensor results = as_image(y);
  op.kernel<ConvolutionKernel>().run(op.launch(), as_image(op.input("x")),
                                     as_image(op.input("residual")), results);
  // Rows that are not evenly spaced have no such view.
  if (results.bytes() != y.bytes()) y.copy_from(results.reshape(y.shape()), op.launch());
}

}  // namespace ndops
