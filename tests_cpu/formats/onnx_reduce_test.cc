#include <cmath>

#include "ndops/model.h"
#include "tests_cpu/formats/onnx_builder.h"
#include "tests_cpu/support/support.h"

namespace ndops::test::onnx {
namespace {

/// One node whose inputs are constants, called a, b and so on.
std::vector<Tensor> run_node(std::string_view op, const std::vector<Tensor>& values,
                             const std::string& attributes, int opset,
                             const Names& results = {"y"}) {
  std::string constants;
  Names names;
  for (const Tensor& value : values) {
    names.push_back(value.defined() ? std::string(1, static_cast<char>('a' + names.size())) : "");
    if (value.defined()) constants += initializer(names.back(), value);
  }
  return run(constants + node(op, names, results, attributes) + outputs(results), opset);
}

TEST(OnnxReduce, EmptyAxesMayComeAtRunTime) {
  const Tensor x = floats({2}, {3, -4});
  for (const int noop : {0, 1}) {
    const Model reduce(
        load(model(initializer("x", x) + input("axes", kInt64, {"count"}) +
                   node("ReduceSum", {"x", "axes"}, {"y"}, int_attr("noop_with_empty_axes", noop)) +
                   outputs({"y"}))));
    EXPECT_TRUE(
        matches(reduce.run({{"axes", longs({0}, {})}})[0], noop == 1 ? x : floats({1}, {-1})));
  }
}

TEST(OnnxReduce, OldSoftmaxFlattens) {
  const Tensor x = floats({1, 2, 2}, {7, 7, 7, 7});
  EXPECT_EQ(values_of(run_node("Softmax", {x}, "", 11)[0]), std::vector(4, 0.25));
  EXPECT_EQ(values_of(run_node("Softmax", {x}, int_attr("axis", 1), 13)[0]), std::vector(4, 0.5));
}

TEST(OnnxReduce, OldNormalisationsHaveOtherParameterShapes) {
  const Tensor x = floats({1, 4, 1}, {1, 5, 10, 4});
  const std::string exact = float_attr("epsilon", 0);
  EXPECT_TRUE(matches(run_node("GroupNormalization", {x, floats({2}, {2, 3}), floats({2}, {0, 1})},
                               exact + int_attr("num_groups", 2), 18)[0],
                      floats({1, 4, 1}, {-2, 2, 4, -2}), 1e-6));
  const Tensor each = floats({2, 2}, {1, 4, 16, 64});
  EXPECT_TRUE(matches(run_node("BatchNormalization", {x.reshape({1, 2, 2}), each, each, each, each},
                               exact + int_attr("spatial", 0), 7)[0],
                      floats({1, 2, 2}, {1, 6, -8, -416})));
}

TEST(OnnxReduce, GlobalLpPoolTakesMagnitudes) {
  EXPECT_TRUE(
      matches(run_node("GlobalLpPool", {floats({1, 1, 3}, {3, -4, 5})}, int_attr("p", 3), 18)[0],
              floats({1, 1, 1}, {6}), 1e-5));
}

TEST(OnnxAttention, MasksAfterTheSoftcap) {
  const Tensor query = floats({1, 1, 1, 1}, {50});
  const Tensor key = floats({1, 1, 2, 1}, {1, 2});
  const auto outputs = [&](int64_t mode) {
    return run_node("Attention", {query, key, key, floats({2}, {0, -INFINITY})},
                    float_attr("softcap", 2) + int_attr("qk_matmul_output_mode", mode), 23,
                    {"y", "keys", "values", "scores"});
  };
  EXPECT_EQ(values_of(outputs(3)[0]), std::vector{1.0});
  EXPECT_TRUE(matches(outputs(3)[3], floats({1, 1, 1, 2}, {1, 0})));
  for (const int64_t mode : {1, 2}) {
    EXPECT_TRUE(
        refuses([&] { outputs(mode); }, "versions of ONNX disagree", ErrorCode::unsupported));
  }
}

TEST(OnnxAttention, WindowsAndLengthsHideKeys) {
  // All scores are equal, so each query averages the values that it sees.
  const Tensor query = floats({1, 1, 2, 1}, {0, 0});
  const Tensor value = floats({1, 1, 4, 1}, {2, 4, 8, 16});
  const auto averages = [&](const std::string& attributes, const Tensor& lengths) {
    return values_of(
        run_node("Attention", {query, value, value, {}, {}, {}, lengths}, attributes, 25)[0]);
  };
  EXPECT_EQ(averages(int_attr("left_window_size", 0) + int_attr("right_window_size", 1), {}),
            (std::vector{3.0, 6.0}));
  EXPECT_EQ(averages(int_attr("is_causal", 1), longs({1}, {1})), (std::vector{0.0, 2.0}));
}

}  // namespace
}  // namespace ndops::test::onnx
