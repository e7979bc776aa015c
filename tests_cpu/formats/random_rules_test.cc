#include "tests_cpu/formats/onnx_builder.h"
#include "tests_cpu/formats/tensorflow_builder.h"

namespace ndops::test {
namespace {

// The expected values are TensorFlow's.
TEST(TensorFlowRandom, StatelessOpsGiveTheSameNumbers) {
  const tf::Bytes file =
      tf::ints("shape", {3}, {1}) + tf::ints("seed", {1, -2}, {2}) + tf::ints("any", {3}, {}) +
      tf::nodes(
          "state StatelessRandomGetKeyCounter seed; normal StatelessRandomNormal shape seed;"
          "uniform StatelessRandomUniformV2 shape state state:1 any");
  const Model model(tf::load(file));
  const std::vector<Tensor> results = model.run({}, {"uniform", "normal"});
  EXPECT_TRUE(matches(
      results[0], onnx::floats({3}, {0.7476804256439209, 0.7566256523132324, 0.8433103561401367})));
  EXPECT_TRUE(matches(
      results[1], onnx::floats({3}, {-0.7619395852088928, 0.03173809498548508, 0.5835484266281128}),
      1e-6));
}

TEST(OnnxRandom, NeedsASeed) {
  const auto draw = [](std::string_view op, const onnx::Names& inputs,
                       const std::string& attributes) {
    return onnx::run(onnx::initializer("x", onnx::floats({1, 2}, {0, 1})) +
                     onnx::initializer("logits", onnx::floats({1, 2}, {0, 90})) +
                     onnx::node(op, inputs, {"y"}, attributes) + onnx::outputs({"y"}))[0];
  };
  const std::string seed = onnx::float_attr("seed", 1.5);
  EXPECT_TRUE(matches(draw("Bernoulli", {"x"}, seed), onnx::floats({1, 2}, {0, 1})));
  EXPECT_TRUE(matches(draw("Multinomial", {"logits"}, seed + onnx::int_attr("sample_size", 3)),
                      Tensor::of<int32_t>({1, 1, 1}, {1, 3})));
  EXPECT_TRUE(matches(draw("RandomNormalLike", {"x"},
                           seed + onnx::float_attr("mean", 7) + onnx::float_attr("scale", 0)),
                      onnx::floats({1, 2}, {7, 7})));
  const std::string range =
      onnx::ints_attr("shape", {2}) + onnx::float_attr("low", 4) + onnx::float_attr("high", 6);
  const Tensor numbers = draw("RandomUniform", {}, seed + range);
  EXPECT_TRUE(matches(numbers, onnx::floats({2}, {5, 5}), 1));
  EXPECT_FALSE(matches(draw("RandomUniform", {}, onnx::float_attr("seed", 2) + range), numbers));
  EXPECT_TRUE(
      refuses([&] { draw("RandomUniform", {}, range); }, "without a seed", ErrorCode::unsupported));
}

}  // namespace
}  // namespace ndops::test
