#include "tests_cpu/formats/tensorflow_builder.h"

namespace ndops::test::tf {
namespace {

Tensor real_scalar(float value) {
  return Tensor::scalar(value);
}

Tensor flag(bool value) {
  return Tensor::scalar(value);
}

const Bytes kInputs = input("x") + input("p", kBool) + input("q", kBool) +
                      constant("words", kString, {}, text(8, "q must hold"));

int64_t count_of(const Bytes& file, const std::string& op) {
  return Model(load(file), {.optimize = false}).explain().op_counts[op];
}

/// Whether fetching `name` fails with the assertion's message, with and without the optimiser.
testing::AssertionResult asserts(const Bytes& file, std::initializer_list<NamedTensor> inputs,
                                 const std::string& name) {
  const auto fails = [&](bool optimize) {
    const Model model(load(file), {.optimize = optimize});
    return refuses([&] { model.run(inputs, {name}); }, "assertion failed: q must hold");
  };
  const testing::AssertionResult plain = fails(false);
  return plain ? fails(true) : plain;
}

TEST(TensorFlowAssert, RunsOnlyForWhatDependsOnIt) {
  const Bytes file =
      kInputs + nodes("check Assert q words x; all NoOp ^check; y Neg x ^all; z Neg x");
  EXPECT_TRUE(gives(file, {{"x", real_scalar(1)}, {"q", flag(true)}}, "y", real_scalar(-1)));
  EXPECT_TRUE(asserts(file, {{"x", real_scalar(1)}, {"q", flag(false)}}, "y"));
  EXPECT_TRUE(gives(file, {{"x", real_scalar(1)}}, "z", real_scalar(-1)));
  EXPECT_TRUE(
      refuses([&] { Model(load(file)).run({{"x", real_scalar(1)}, {"q", flag(false)}}, {"y"}); },
              "node 'check': "));
  EXPECT_EQ(count_of(file, "after"), 2);
  EXPECT_EQ(count_of(kInputs + nodes("z Neg x; all NoOp ^z; y Neg x ^all"), "after"), 0);
}

TEST(TensorFlowAssert, RunsInsideTheBranchThatGuardsIt) {
  const Bytes file = kInputs + nodes(R"(s Switch p p; t Identity s:1; f Identity s;
      check Assert q words ^f; done Identity f ^check; guard Merge t done; y Neg x ^guard)");
  EXPECT_TRUE(gives(file, {{"x", real_scalar(1)}, {"p", flag(true)}, {"q", flag(false)}}, "y",
                    real_scalar(-1)));
  EXPECT_TRUE(asserts(file, {{"x", real_scalar(1)}, {"p", flag(false)}, {"q", flag(false)}}, "y"));
}

TEST(TensorFlowCond, RaisesNestedBranches) {
  // y = p ? (q ? x * x : x + x) : -x
  const Bytes file = kInputs + nodes(R"(y Merge minus inner; id Identity p; s Switch x id;
      minus Neg s; sq Switch q p; t Switch s:1 sq:1; a Mul t:1 t:1; b Add t t; inner Merge a b)");
  const auto yields = [&](bool p, bool q, const std::string& name, const Tensor& expected) {
    return gives(file, {{"x", real_scalar(3)}, {"p", flag(p)}, {"q", flag(q)}}, name, expected);
  };
  EXPECT_TRUE(yields(true, true, "y", real_scalar(9)));
  EXPECT_TRUE(yields(true, false, "y", real_scalar(6)));
  EXPECT_TRUE(yields(false, true, "y", real_scalar(-3)));
  EXPECT_TRUE(yields(true, true, "y:1", Tensor::scalar<int32_t>(1)));
  EXPECT_FALSE(load(file).has_value("minus"));
}

TEST(TensorFlowCond, ComputesABranchOnceForAllItsMerges) {
  const Bytes file =
      kInputs + nodes("s Switch x p; a Neg s:1; b Mul a a; y Merge s a; z Merge s b; w Add y z");
  EXPECT_EQ(count_of(file, "neg"), 1);
  EXPECT_TRUE(gives(file, {{"x", real_scalar(3)}, {"p", flag(true)}}, "w", real_scalar(6)));
}

TEST(TensorFlowCond, KeepsApartTwoThatShareAPredicate) {
  const Bytes file = kInputs + nodes(R"(s Switch x p; a Neg s:1; y Merge s a; twice Add y y;
      t Switch twice p; b Mul t:1 t:1; z Merge t b)");
  EXPECT_TRUE(gives(file, {{"x", real_scalar(3)}, {"p", flag(true)}}, "z", real_scalar(36)));
  EXPECT_TRUE(gives(file, {{"x", real_scalar(3)}, {"p", flag(false)}}, "z", real_scalar(6)));
}

TEST(TensorFlowCond, RefusesAMergeThatNothingDecides) {
  EXPECT_TRUE(refuses([] { load(kInputs + nodes("a Neg x; y Merge a x")); }, "no single switch",
                      ErrorCode::unsupported));
}

/// The nodes that make `name` a variable of a loop: name_now in its condition, name_on:1 in its
/// body, and `name` after it.
Bytes variable(const std::string& name, const std::string& initial, const std::string& next,
               const std::string& loop) {
  return enter(name + "_in", initial, loop) +
         nodes(fmt::format("{0}_now Merge {0}_in {0}_next; {0}_on Switch {0}_now {2};"
                           "{0}_next NextIteration {1}; {0} Exit {0}_on",
                           name, next, loop));
}

TEST(TensorFlowWhile, RaisesNestedLoops) {
  // for (a = 1; a < x; a = b + 1) for (b = 1; b <= a;) b += b;
  const Bytes file = kInputs + floats("one", {1}) + variable("a", "one", "grown", "outer") +
                     enter("limit", "x", "outer") + enter("unit", "one", "outer") +
                     variable("b", "unit", "twice", "inner") + enter("bound", "a_on:1", "inner") +
                     nodes(R"(more Less a_now limit; outer LoopCond more; grown Add b unit;
                         low LessEqual b_now bound; inner LoopCond low; twice Add b_on:1 b_on:1)");
  EXPECT_TRUE(gives(file, {{"x", real_scalar(10)}}, "a", real_scalar(17)));
  EXPECT_TRUE(gives(file, {{"x", real_scalar(0)}}, "a", real_scalar(1)));
}

TEST(TensorFlowWhile, FillsATensorArray) {
  const Bytes file = input("n", kInt32) + ints("zero", {0}) + ints("one", {1}) +
                     node("array TensorArrayV3 zero", {{"dtype", type(kInt32)}}) +
                     variable("i", "zero", "later", "loop") +
                     variable("flow", "array:1", "write", "loop") +
                     enter("handle", "array", "loop") + enter("limit", "n", "loop") +
                     enter("step", "one", "loop") +
                     nodes(R"(more Less i_now limit; loop LoopCond more; later Add i_on:1 step;
                         square Mul i_on:1 i_on:1; size TensorArraySizeV3 array flow;
                         write TensorArrayWriteV3 handle i_on:1 square flow_on:1;
                         all Range zero size one; y TensorArrayGatherV3 array all flow)");
  EXPECT_TRUE(
      gives(file, {{"n", Tensor::scalar<int32_t>(4)}}, "y", Tensor::of<int32_t>({0, 1, 4, 9})));
}

const Bytes kFunctions =
    function("minus", "x", {node_def("y Neg x")}, "y:y:0") +
    function("square", "x", {node_def("y Mul x x")}, "y:z:0") + function("same", "x", {}, "x") +
    function("checked", "x q words", {node_def("check Assert q words")}, "x ^check");

TEST(TensorFlowFunctions, ChooseABranch) {
  const Bytes branches =
      text(9, text(1, "minus")) + text(9, text(1, "square")) + text(9, text(1, "same"));
  const Bytes file =
      kInputs + input("k", kInt32) + node("z Case k x", {{"branches", text(1, branches)}}) +
      node("y If p x", {{"then_branch", callee("square")}, {"else_branch", callee("minus")}}) +
      kFunctions;
  EXPECT_TRUE(gives(file, {{"x", real_scalar(3)}, {"p", flag(true)}}, "y", real_scalar(9)));
  EXPECT_TRUE(gives(file, {{"x", real_scalar(3)}, {"p", flag(false)}}, "y", real_scalar(-3)));
  for (const auto& [k, z] : {std::pair{0, -3.0F}, {1, 9}, {2, 3}, {-1, 3}, {7, 3}}) {
    EXPECT_TRUE(gives(file, {{"x", real_scalar(3)}, {"k", Tensor::scalar<int32_t>(k)}}, "z",
                      real_scalar(z)));
  }
}

TEST(TensorFlowFunctions, LoopOverAList) {
  const Bytes file =
      kInputs + floats("one", {1}) + ints("any", {-1}) +
      node("empty EmptyTensorList any any", {{"element_dtype", type(kFloat)}}) +
      node("loop While one x empty", {{"cond", callee("more")}, {"body", callee("step")}}) +
      node("y TensorListStack loop:2 any") +
      function("more", "a limit list", {node_def("low Less a limit")}, "low:z:0") +
      function("step", "a limit list",
               {node_def("b Add a a"), node_def("c TensorListPushBack list a")},
               "b:z:0 limit c:output_handle:0");
  EXPECT_TRUE(gives(file, {{"x", real_scalar(10)}}, "y", Tensor::of<float>({1, 2, 4, 8})));
}

TEST(TensorFlowFunctions, FindOutputsByName) {
  const Bytes file = floats("x", {7, 5, 7}, {3}) +
                     node("y PartitionedCall x", {{"f", callee("f")}}) +
                     function("f", "x", {node_def("u Unique x")}, "u:idx:0");
  EXPECT_TRUE(gives(file, {}, "y", Tensor::of<int32_t>({0, 1, 0})));
}

TEST(TensorFlowFunctions, RunTheirAssertions) {
  const Bytes file = kInputs +
                     node("y StatefulPartitionedCall x q words", {{"f", callee("checked")}}) +
                     kFunctions;
  EXPECT_TRUE(gives(file, {{"x", real_scalar(1)}, {"q", flag(true)}}, "y", real_scalar(1)));
  EXPECT_TRUE(asserts(file, {{"x", real_scalar(1)}, {"q", flag(false)}}, "y"));
}

TEST(TensorFlowFunctions, MustNotRecurse) {
  const Bytes file =
      kInputs + node("y f x") + function("f", "x", {node_def("a f x"), node_def("b f x")}, "b:y:0");
  EXPECT_TRUE(refuses([&] { load(file); }, "recursive", ErrorCode::limit_exceeded));
}

}  // namespace
}  // namespace ndops::test::tf
