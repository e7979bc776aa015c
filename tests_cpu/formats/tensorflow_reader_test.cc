#include <gmock/gmock.h>

#include "formats/tensorflow/node.h"
#include "tests_cpu/formats/tensorflow_builder.h"

namespace ndops::test::tf {
namespace {

using testing::ElementsAre;

constexpr ErrorCode kUnsupported = ErrorCode::unsupported;

TEST(TensorFlowReader, ReadsEveryEncodingOfAConstant) {
  const auto holds = [](int64_t dtype, const Bytes& elements, const Tensor& expected) {
    return gives(constant("c", dtype, expected.shape(), elements), {}, "c", expected);
  };
  EXPECT_TRUE(holds(kFloat, text(4, raw<float>({1, 2})), Tensor::of<float>({1, 2})));
  // The last value repeats, and none means zeros.
  EXPECT_TRUE(holds(kFloat, text(5, raw<float>({1, 2})), Tensor::of<float>({1, 2, 2, 2}, {2, 2})));
  EXPECT_TRUE(holds(kFloat, "", Tensor::of<float>({0, 0})));
  EXPECT_TRUE(holds(2, text(6, raw<double>({0.1})), Tensor::scalar(0.1)));
  EXPECT_TRUE(holds(6, number(7, -3) + number(7, 4), Tensor::of<int8_t>({-3, 4})));
  EXPECT_TRUE(holds(kInt64, number(10, INT64_MIN), Tensor::scalar<int64_t>(INT64_MIN)));
  EXPECT_TRUE(holds(23, number(17, -1), Tensor::scalar<uint64_t>(UINT64_MAX)));
  EXPECT_TRUE(holds(22, number(16, UINT32_MAX), Tensor::scalar<uint32_t>(UINT32_MAX)));
  EXPECT_TRUE(holds(kBool, number(11, 0) + number(11, 1), Tensor::of<bool>({false, true, true})));
  EXPECT_TRUE(holds(19, number(13, 0xC000), tensor_of(DType::float16, {}, {-2})));
  EXPECT_TRUE(holds(14, number(13, 0x3FC0), tensor_of(DType::bfloat16, {}, {1.5})));
  const Tensor strings = Tensor::of<std::string>({"a", "bc"});
  EXPECT_TRUE(holds(kString, text(8, "a") + text(8, "bc"), strings));
  EXPECT_TRUE(holds(kString, text(4, Bytes{1, 2} + "abc"), strings));
}

TEST(TensorFlowReader, RefusesConstantsThatDoNotFitTheirShape) {
  EXPECT_TRUE(refuses([] { load(floats("c", {1, 2}, {3})); }, "takes 12 bytes"));
  EXPECT_TRUE(
      refuses([] { load(constant("c", kFloat, {1}, text(5, raw<float>({1, 2})))); }, "too many"));
  EXPECT_TRUE(
      refuses([] { load(constant("c", kString, {1}, text(4, Bytes{9} + "a"))); }, "runs past"));
  EXPECT_TRUE(refuses([] { load(constant("c", 8, {}, "")); }, "complex64", kUnsupported));
}

TEST(TensorFlowReader, NamesEveryTensorOfUnsortedNodes) {
  const Bytes file =
      nodes("z Neg both:1; both IdentityN x:0 y; y Neg x; w Identity x") + input("x");
  EXPECT_THAT(load(file).outputs(), ElementsAre("z", "w"));
  for (const char* fed : {"x", "x:0"}) {
    for (const char* name : {"y", "y:0", "both:1"}) {
      EXPECT_TRUE(gives(file, {{fed, Tensor::scalar(2.0F)}}, name, Tensor::scalar(-2.0F)));
    }
  }
}

TEST(TensorFlowReader, LetsARunOverrideADefault) {
  const Bytes file = floats("c", {3}) +
                     node("x PlaceholderWithDefault c", {{"dtype", type(kFloat)}}) +
                     node("y Neg x");
  EXPECT_TRUE(gives(file, {}, "y", Tensor::scalar(-3.0F)));
  EXPECT_TRUE(gives(file, {{"x", Tensor::scalar(1.0F)}}, "y", Tensor::scalar(-1.0F)));
}

TEST(TensorFlowReader, DropsThePlaceholdersThatFreezingLeavesBehind) {
  constexpr int64_t kVariant = 21;
  const Bytes file = input("x") + input("unused_control_flow_input_3", kVariant);
  EXPECT_EQ(load(file).placeholders().size(), 1U);
}

TEST(TensorFlowReader, LoadsALongChainWrittenBackwards) {
  constexpr int kLength = 50000;
  Bytes file;
  for (int k = kLength; k > 0; --k) file += node(fmt::format("n{} Identity n{}", k, k - 1));
  EXPECT_THAT(load(file + input("n0")).outputs(), ElementsAre("n50000"));
}

TEST(TensorFlowReader, ListsAllThatIsUnsupported) {
  const Bytes file = input("x") + nodes("a Strange x; b Neg a; c Odd b; v VariableV2") +
                     node("p MaxPool x", {{"data_format", word("NCHW_VECT_C")}}) +
                     node("call PartitionedCall b", {{"f", callee("f")}}) +
                     function("f", "x", {node_def("d Rare x")}, "d:y:0");
  for (const char* part :
       {"'a' (Strange)", "'c' (Odd)", "freeze it", "NCHW_VECT_C", "'d' (Rare) in function 'f'"}) {
    EXPECT_TRUE(refuses([&] { load(file); }, part, kUnsupported));
  }
}

TEST(TensorFlowReader, RefusesMalformedGraphs) {
  EXPECT_TRUE(refuses([] { load(nodes("a Neg missing")); }, "'missing', which is not in"));
  EXPECT_TRUE(refuses([] { load(nodes("a Neg b; b Neg a")); }, "depends on itself"));
  EXPECT_TRUE(refuses([] { load(input("a") + input("a")); }, "two nodes are named 'a'"));
  EXPECT_TRUE(refuses([] { load(input("a") + node("b Neg a:x")); }, "malformed"));
  EXPECT_TRUE(refuses([] { load(input("a") + node("b Neg a:1")); }, "output 1", kUnsupported));
  EXPECT_TRUE(refuses([] { load(input("a") + node("b Exit a")); }, "its input is in none"));
  const Bytes whole = input("a") + node("b Neg a");
  EXPECT_TRUE(refuses([&] { load(whole.substr(0, whole.size() - 1)); }, "truncated"));
}

TEST(TensorFlowReader, SaysHowToConvertItsOtherFormats) {
  const auto says = [](const Bytes& file, std::string_view advice) {
    return refuses([&] { load(file); }, advice, kUnsupported);
  };
  EXPECT_TRUE(
      says(number(1, 1) + text(2, text(2, input("x"))), "convert_variables_to_constants_v2"));
  EXPECT_TRUE(says("# A graph\nnode {\n  name: \"x\"\n}\n", "text_format.Parse"));
  EXPECT_TRUE(says(Bytes{28, 0, 0, 0} + "TFL3" + Bytes(40, 0), "--tflite"));
}

TEST(TensorFlowReader, HasOneRuleForEachOp) {
  const auto& entries = tensorflow::Rules::entries();
  for (const auto& [op, entry] : entries) EXPECT_EQ(entries.count(op), 1U) << op;
}

TEST(TensorFlowLayers, ConvolvesInGroupsWithExplicitPadding) {
  // Each channel is a group. One row of padding comes before, and one column after.
  const Bytes file =
      input("x") + floats("w", {2, 3}, {1, 1, 1, 2}) +
      node("y Conv2D x w", {{"strides", integers({1, 1, 1, 1})},
                            {"padding", word("EXPLICIT")},
                            {"explicit_paddings", integers({0, 0, 1, 0, 0, 1, 0, 0})}});
  EXPECT_TRUE(gives(file, {{"x", Tensor::of<float>({1, 10, 2, 20}, {1, 1, 2, 2})}}, "y",
                    Tensor::of<float>({0, 0, 0, 0, 0, 0, 2, 30, 4, 60, 0, 0}, {1, 2, 3, 2})));
}

TEST(TensorFlowLayers, TransposesAConvolutionToASizeThatARunGives) {
  const Bytes file = input("size", kInt32) + floats("w", {1, 10}, {1, 2, 1, 1}) +
                     floats("x", {1, 2}, {1, 1, 2, 1}) +
                     node("y Conv2DBackpropInput size w x",
                          {{"strides", integers({1, 1, 2, 1})}, {"padding", word("VALID")}});
  EXPECT_TRUE(gives(file, {{"size", Tensor::of<int32_t>({1, 1, 5, 1})}}, "y",
                    Tensor::of<float>({1, 10, 2, 20, 0}, {1, 1, 5, 1})));
}

TEST(TensorFlowLayers, PoolsOverSpaceOrChannels) {
  const auto pool = [](const IntList& window, std::string_view format) {
    return floats("x", {1, 4, 3, 2}, {1, 1, 2, 2}) +
           node("y MaxPool x", {{"ksize", integers(window)},
                                {"strides", integers(window)},
                                {"padding", word("VALID")},
                                {"data_format", word(format)}});
  };
  EXPECT_TRUE(gives(pool({1, 1, 2, 1}, "NHWC"), {}, "y", Tensor::of<float>({3, 4}, {1, 1, 1, 2})));
  for (const char* format : {"NHWC", "NCHW"}) {
    EXPECT_TRUE(
        gives(pool({1, 1, 1, 2}, format), {}, "y", Tensor::of<float>({4, 3}, {1, 1, 2, 1})));
  }
  EXPECT_TRUE(refuses([&] { load(pool({2, 1, 1, 1}, "NHWC")); }, "no other axis", kUnsupported));
}

}  // namespace
}  // namespace ndops::test::tf
