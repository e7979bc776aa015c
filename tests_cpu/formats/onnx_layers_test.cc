#include <limits>

#include "ndops/model.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/formats/onnx_builder.h"

namespace ndops::test::onnx {
namespace {

/// A 1-D layer on one channel. Its result must not depend on whether the input's size is declared.
std::vector<double> layer(std::string_view op, const std::vector<double>& x,
                          const std::vector<double>& weights, const std::string& attributes) {
  std::vector<std::vector<double>> results;
  for (const std::string& size : {std::to_string(x.size()), std::string("length")}) {
    const Model layer(load(model(input("x", kFloat, {"1", "1", size}) +
                                 initializer("w", floats({1, 1, std::ssize(weights)}, weights)) +
                                 node(op, {"x", "w"}, {"y"}, attributes) + outputs({"y"}))));
    results.push_back(values_of(layer.run({{"x", floats({1, 1, std::ssize(x)}, x)}})[0]));
  }
  EXPECT_EQ(results[0], results[1]);
  return results[0];
}

using Numbers = std::vector<double>;

TEST(OnnxLayers, ConvPadsAsItIsTold) {
  const auto conv = [](const std::string& attributes) {
    return layer("Conv", {1, 2, 3}, {1, 10}, attributes);
  };
  const std::string upper = text_attr("auto_pad", "SAME_UPPER");
  const std::string lower = text_attr("auto_pad", "SAME_LOWER");
  EXPECT_EQ(conv(""), (Numbers{21, 32}));
  EXPECT_EQ(conv(ints_attr("pads", {2, 0})), (Numbers{0, 10, 21, 32}));
  EXPECT_EQ(conv(upper), (Numbers{21, 32, 3}));
  EXPECT_EQ(conv(lower), (Numbers{10, 21, 32}));
  EXPECT_EQ(conv(upper + ints_attr("dilations", {2})), (Numbers{20, 31, 2}));
  EXPECT_EQ(conv(upper + ints_attr("strides", {2})), (Numbers{21, 3}));
  EXPECT_EQ(conv(lower + ints_attr("strides", {2})), (Numbers{10, 32}));
  EXPECT_REFUSED(conv(upper + ints_attr("pads", {1, 1})), "cannot go with the pads");
  EXPECT_REFUSED(conv(text_attr("auto_pad", "FULL")), "'FULL'", ErrorCode::unsupported);
}

TEST(OnnxLayers, ConvOrdersChannelsAndGroups) {
  const std::string graph = initializer("x", floats({1, 4, 1, 2}, {1, 2, 3, 4, 5, 6, 7, 8})) +
                            initializer("w", floats({2, 2, 1, 1}, {1, 10, 100, 1000})) +
                            initializer("b", floats({2}, {0.5, 0.25})) +
                            node("Conv", {"x", "w", "b"}, {"y"}, int_attr("group", 2)) +
                            outputs({"y"});
  EXPECT_TRUE(matches(run(graph)[0], floats({1, 2, 1, 2}, {31.5, 42.5, 7500.25, 8600.25})));
}

TEST(OnnxLayers, ConvTransposeCutsItsFullResultToSize) {
  const auto deconv = [](const std::string& attributes) {
    return layer("ConvTranspose", {1, 2}, {1, 10, 100}, ints_attr("strides", {2}) + attributes);
  };
  const std::string upper = text_attr("auto_pad", "SAME_UPPER");
  EXPECT_EQ(deconv(""), (Numbers{1, 10, 102, 20, 200}));
  EXPECT_EQ(deconv(ints_attr("pads", {1, 2})), (Numbers{10, 102}));
  EXPECT_EQ(deconv(ints_attr("output_padding", {1})), (Numbers{1, 10, 102, 20, 200, 0}));
  EXPECT_EQ(deconv(upper), (Numbers{1, 10, 102, 20}));
  EXPECT_EQ(deconv(text_attr("auto_pad", "SAME_LOWER")), (Numbers{10, 102, 20, 200}));
  EXPECT_EQ(deconv(ints_attr("output_shape", {2})), (Numbers{102, 20}));
  EXPECT_EQ(deconv(ints_attr("output_shape", {2}) + upper), (Numbers{10, 102}));
  EXPECT_EQ(deconv(ints_attr("output_shape", {1, 1, 6})), (Numbers{1, 10, 102, 20, 200, 0}));
}

TEST(OnnxLayers, MaxPoolCountsPositionsInEitherOrder) {
  const auto positions = [](int storage_order) {
    return run(initializer("x", floats({2, 1, 2, 3}, {0, 9, 0, 0, 0, 0, 0, 0, 5, 7, 0, 5})) +
               node("MaxPool", {"x"}, {"y", "at"},
                    ints_attr("kernel_shape", {2, 2}) + int_attr("storage_order", storage_order)) +
               outputs({"at"}))[0];
  };
  EXPECT_TRUE(matches(positions(0), longs({2, 1, 1, 2}, {1, 1, 9, 8})));
  EXPECT_TRUE(matches(positions(1), longs({2, 1, 1, 2}, {2, 2, 7, 10})));
}

TEST(OnnxLayers, PoolingsTakeTheirOwnAttributes) {
  const auto pool = [](std::string_view op, const std::string& attributes) {
    return values_of(run(initializer("x", floats({1, 1, 3}, {3, -4, 0})) +
                         node(op, {"x"}, {"y"}, ints_attr("kernel_shape", {2}) + attributes) +
                         outputs({"y"}))[0]);
  };
  const std::string padded = ints_attr("pads", {1, 0});
  EXPECT_EQ(pool("MaxPool", ints_attr("strides", {2}) + int_attr("ceil_mode", 1)), (Numbers{3, 0}));
  EXPECT_EQ(pool("AveragePool", padded), (Numbers{3, -0.5, -2}));
  EXPECT_EQ(pool("AveragePool", padded + int_attr("count_include_pad", 1)),
            (Numbers{1.5, -0.5, -2}));
  EXPECT_EQ(pool("LpPool", ""), (Numbers{5, 4}));
  EXPECT_EQ(pool("LpPool", int_attr("p", 1)), (Numbers{7, 4}));
}

TEST(OnnxLayers, GemmScalesAndTransposes) {
  const auto gemm = [](DType dtype, double c, const std::string& attributes) {
    return run(initializer("a", tensor_of(dtype, {2, 1}, {2, 4})) +
               initializer("c", tensor_of(dtype, {}, {c})) +
               node("Gemm", {"a", "a", "c"}, {"y"}, int_attr("transA", 1) + attributes) +
               outputs({"y"}))[0];
  };
  const std::string factors = float_attr("alpha", 0.5) + float_attr("beta", 3);
  EXPECT_TRUE(matches(gemm(DType::float32, 1, factors), floats({1, 1}, {13})));
  EXPECT_TRUE(matches(gemm(DType::int64, 1, factors), longs({1, 1}, {13})));
  EXPECT_TRUE(
      matches(gemm(DType::float32, std::numeric_limits<double>::quiet_NaN(), float_attr("beta", 0)),
              floats({1, 1}, {20})));
}

}  // namespace
}  // namespace ndops::test::onnx
