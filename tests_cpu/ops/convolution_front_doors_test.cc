#include <numeric>

#include "tests_cpu/support/convolution_reference.h"

namespace ndops::test {
namespace {

constexpr double kTolerance = 1e-12;

double dot(const Tensor& a, const Tensor& b) {
  const std::vector<double> left = values_of(a);
  return std::inner_product(left.begin(), left.end(), values_of(b).begin(), 0.0);
}

TEST(ConvolutionFrontDoors, TakeEveryOrderOfAxes) {
  Random random(1);
  ConvolutionCase c = ConvolutionCase::make(
      random, DType::float64, 2, {9, 8},
      Window::parse("size=3x2 stride=2x1 pad=1_0x2_3 rhs_dilate=1x2"), 2, 3, 5);
  c.residual = {};
  const Tensor expected = c.reference();
  for (const auto& [data_format, order] :
       {std::pair("channels_last", Shape{0, 1, 2, 3}), {"channels_first", {0, 3, 1, 2}}}) {
    for (const auto& [weight_format, weight_order] :
         {std::pair("hwio", Shape{0, 1, 2, 3}), {"oihw", {3, 2, 0, 1}}, {"ohwi", {3, 0, 1, 2}}}) {
      const Attributes attributes{{"strides", "2,1"},
                                  {"padding", "1,2,0,3"},
                                  {"dilations", "1,2"},
                                  {"groups", 2},
                                  {"activation", c.activation},
                                  {"data_format", data_format},
                                  {"weight_format", weight_format}};
      const Tensor y = call(
          "conv2d", {c.x.permute(order).clone(), c.weights.permute(weight_order).clone(), c.bias},
          attributes)[0];
      EXPECT_TRUE(matches(y, expected.permute(order), kTolerance)) << data_format << weight_format;
    }
  }
}

// The definition of a transpose: <conv(u), v> = <u, deconv(v)> for all u and v.
TEST(ConvolutionFrontDoors, DeconvIsTheTransposeOfConv) {
  Random random(2);
  for (int turn = 0; turn < 90; ++turn) {
    const int rank = 1 + turn % 3;
    const int64_t groups = random.integer(1, 3);
    const int64_t inputs = random.integer(1, 3);
    IntList size;
    IntList strides;
    Shape weight_shape;
    for (int axis = 0; axis < rank; ++axis) {
      size.push_back(random.integer(5, 8));
      strides.push_back(random.integer(1, 3));
      weight_shape.push_back(random.integer(1, 3));
    }
    weight_shape.push_back(inputs);
    weight_shape.push_back(groups * random.integer(1, 3));
    Shape shape(size);
    shape.insert(0, 2);
    shape.push_back(groups * inputs);
    Attributes attributes{
        {"strides", strides}, {"dilations", random.integer(1, 2)}, {"groups", groups}};
    attributes.push_back(
        random.chance(0.5)
            ? Attribute{"padding", random.integer(0, 3)}
            : Attribute{"padding_mode", random.pick({"same", "same_lower", "causal"})});

    const Tensor u = random.tensor(DType::float64, shape);
    const Tensor weights = random.tensor(DType::float64, weight_shape);
    const Tensor forward = call(fmt::format("conv{}d", rank), {u, weights}, attributes)[0];
    const Tensor v = random.tensor(DType::float64, forward.shape());
    attributes.push_back({"output_size", size});
    const Tensor backward = call(fmt::format("deconv{}d", rank), {v, weights}, attributes)[0];
    ASSERT_EQ(backward.shape(), shape);
    EXPECT_NEAR(dot(forward, v), dot(u, backward), 1e3 * kTolerance);
  }
}

TEST(ConvolutionFrontDoors, DeconvSizesItsOutputAsPyTorchDoes) {
  Random random(3);
  const Tensor x = random.tensor(DType::float32, {1, 4, 2});
  const Tensor weights = random.tensor(DType::float32, {3, 5, 2});
  const auto deconv = [&](const Attribute& size) {
    return call("deconv1d", {x, weights}, {{"strides", 2}, {"padding", 1}, size})[0];
  };
  EXPECT_EQ(deconv({"output_padding", 0}).shape(), (Shape{1, 7, 5}));
  EXPECT_TRUE(matches(deconv({"output_padding", 1}), deconv({"output_size", 8})));
  EXPECT_TRUE(refuses([&] { deconv({"output_size", 9}); }, "would convolve to [5]"));
}

TEST(ConvolutionFrontDoors, SeparableIsDepthwiseAndThenPointwise) {
  Random random(4);
  ConvolutionCase depthwise = ConvolutionCase::make(
      random, DType::float64, 2, {7, 6}, Window::parse("size=3x3 stride=2x2 pad=1_1x0_1"), 5, 1, 2);
  depthwise.bias = depthwise.residual = {};
  depthwise.activation = "none";
  const ConvolutionCase pointwise{depthwise.reference(),
                                  random.tensor(DType::float64, {1, 1, 10, 10}),
                                  random.tensor(DType::float64, {10}),
                                  {},
                                  Window::of({1, 1})};
  const Tensor filters = depthwise.weights.reshape({3, 3, 5, 2});
  const Attributes attributes{{"strides", 2}, {"padding_mode", "same"}};
  EXPECT_TRUE(matches(call("depthwise_conv2d", {depthwise.x, filters}, attributes)[0], pointwise.x,
                      kTolerance));
  const PreparedOp separable(find_op("sconv2d"), {{}, filters, pointwise.weights, pointwise.bias},
                             attributes);
  EXPECT_TRUE(matches(separable({depthwise.x})[0], pointwise.reference(), kTolerance));
}

}  // namespace
}  // namespace ndops::test
