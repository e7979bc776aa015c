#include "ndops/model.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/formats/onnx_builder.h"

namespace ndops::test::onnx {
namespace {

std::string constant_node(const std::string& name, int64_t value) {
  return node("Constant", {}, {name}, int_attr("value_int", value));
}

std::string branches(const std::string& then_branch, const std::string& else_branch) {
  return graph_attr("then_branch", then_branch) + graph_attr("else_branch", else_branch);
}

TEST(OnnxControlFlow, BranchesSeeOuterValuesEvenOfLaterNodes) {
  const Model choose(load(model(
      input("c", kBool, {}) +
      node("If", {"c"}, {"y"},
           branches(node("Add", {"late", "late"}, {"t"}) + outputs({"t"}), outputs({"late"}))) +
      constant_node("late", 4) + outputs({"y"}))));
  EXPECT_TRUE(matches(choose.run({{"c", Tensor::scalar(true)}})[0], longs({}, {8})));
  EXPECT_TRUE(matches(choose.run({{"c", Tensor::scalar(false)}})[0], longs({}, {4})));
}

TEST(OnnxControlFlow, AKnownConditionLeavesOutTheOtherBranch) {
  const std::string for_matrices = node("Gemm", {"x", "x"}, {"t"}) + outputs({"t"});
  const std::string graph = initializer("c", Tensor::scalar(false)) + constant_node("x", 4) +
                            node("If", {"c"}, {"y"}, branches(for_matrices, outputs({"x"}))) +
                            outputs({"y"});
  EXPECT_TRUE(matches(run(graph)[0], longs({}, {4})));
}

TEST(OnnxControlFlow, LoopsEndByCountOrByCondition) {
  // Doubles v while it stays below 20, and collects the turns.
  const std::string body = inputs({"i", "go", "v"}) + node("Add", {"v", "v"}, {"next"}) +
                           constant_node("limit", 20) + node("Less", {"next", "limit"}, {"more"}) +
                           outputs({"more", "next", "i"});
  const auto loop = [&](const std::string& count_name, double count) {
    return run(
        initializer("count", longs({1}, {count})) + constant_node("start", 3) +
        initializer("yes", Tensor::scalar(true)) +
        node("Loop", {count_name, "yes", "start"}, {"y", "turns"}, graph_attr("body", body)) +
        outputs({"y", "turns"}));
  };
  EXPECT_TRUE(matches(loop("count", 2)[0], longs({}, {12})));
  EXPECT_TRUE(matches(loop("count", 9)[0], longs({}, {24})));
  EXPECT_TRUE(matches(loop("", 0)[1], longs({3}, {0, 1, 2})));
  EXPECT_TRUE(matches(loop("count", 0)[0], longs({}, {3})));
  EXPECT_TRUE(matches(loop("count", 0)[1], longs({0}, {})));
}

TEST(OnnxControlFlow, ScansAlongAnyAxisInEitherDirection) {
  const std::string sums =
      int_attr("num_scan_inputs", 1) +
      graph_attr("body", inputs({"sum", "item"}) + node("Add", {"sum", "item"}, {"next"}) +
                             outputs({"next", "next"}));
  const std::string values = initializer("x", longs({2, 3}, {1, 2, 3, 10, 20, 30})) +
                             initializer("zero", longs({2}, {0, 0})) + outputs({"all"});
  const auto scan = [&](const std::string& attributes) {
    return run(values + node("Scan", {"zero", "x"}, {"last", "all"},
                             sums + ints_attr("scan_input_axes", {-1}) + attributes))[0];
  };
  EXPECT_TRUE(matches(scan(""), longs({3, 2}, {1, 10, 3, 30, 6, 60})));
  EXPECT_TRUE(
      matches(scan(ints_attr("scan_input_directions", {1}) +
                   ints_attr("scan_output_directions", {1}) + ints_attr("scan_output_axes", {1})),
              longs({2, 3}, {6, 5, 3, 60, 50, 30})));
  EXPECT_TRUE(matches(run(values + node("Scan", {"", "zero", "x"}, {"last", "all"}, sums), 8)[0],
                      longs({2, 3}, {1, 3, 6, 10, 30, 60})));
}

TEST(OnnxControlFlow, SequencesAreSplitChangedMappedAndJoined) {
  const std::string add = inputs({"a", "b"}) + node("Add", {"a", "b"}, {"c"}) + outputs({"c"});
  const std::vector<Tensor> results = run(
      initializer("x", longs({3}, {1, 2, 3})) + constant_node("zero", 0) +
      constant_node("ten", 10) +
      node("SplitToSequence", {"x"}, {"items"}, int_attr("keepdims", 0)) +
      node("SequenceErase", {"items"}, {"fewer"}) +
      node("SequenceInsert", {"fewer", "ten", "zero"}, {"more"}) +
      node("SequenceMap", {"more", "ten"}, {"mapped"}, graph_attr("body", add)) +
      node("ConcatFromSequence", {"mapped"}, {"y"}, int_attr("axis", 0) + int_attr("new_axis", 1)) +
      node("SequenceLength", {"fewer"}, {"length"}) +
      node("SequenceAt", {"more", "zero"}, {"first"}) + outputs({"y", "length", "first"}));
  EXPECT_TRUE(matches(results[0], longs({3}, {20, 11, 12})));
  EXPECT_TRUE(matches(results[1], longs({}, {2})));
  EXPECT_TRUE(matches(results[2], longs({}, {10})));
}

TEST(OnnxControlFlow, OptionalsPassThroughBranches) {
  const std::string type =
      field(5, field(1, "type") + field(14, tensor_type(kInt64, {})) + field(20, 13));
  const std::string maybe = input("c", kBool, {}) + constant_node("five", 5) +
                            node("If", {"c"}, {"maybe"},
                                 branches(node("Optional", {"five"}, {"o"}) + outputs({"o"}),
                                          node("Optional", {}, {"o"}, type) + outputs({"o"})));
  const Model unwrap(
      load(model(maybe + node("OptionalHasElement", {"maybe"}, {"has"}) +
                 node("OptionalGetElement", {"maybe"}, {"y"}) + outputs({"has", "y"}))));
  EXPECT_TRUE(matches(unwrap.run({{"c", Tensor::scalar(false)}})[0], Tensor::scalar(false)));
  EXPECT_TRUE(matches(unwrap.run({{"c", Tensor::scalar(true)}})[0], Tensor::scalar(true)));
  EXPECT_TRUE(matches(unwrap.run({{"c", Tensor::scalar(true)}})[1], longs({}, {5})));
  EXPECT_REFUSED(load(model(maybe + outputs({"maybe"}))), "may be empty", ErrorCode::unsupported);
}

}  // namespace
}  // namespace ndops::test::onnx
