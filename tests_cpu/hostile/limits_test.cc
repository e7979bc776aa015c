#include <gtest/gtest.h>
#include <pthread.h>

#include "core/sanitizers.h"
#include "ndops/graph_file.h"
#include "ndops/model.h"
#include "ndops/npy.h"
#include "ndops/printable.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/formats/onnx_builder.h"
#include "tests_cpu/formats/temporary_folder.h"
#include "tests_cpu/formats/tensorflow_builder.h"
#include "tests_cpu/hostile/refusals.h"

namespace ndops::test {
namespace {

constexpr ErrorCode kExceeded = ErrorCode::limit_exceeded;

TEST(Limits, HaveNamesAndRanges) {
  EXPECT_EQ(parse_limit("loop_turns"), Limit::loop_turns);
  EXPECT_EQ(to_string(Limit::pixels), "pixels");
  EXPECT_REFUSED(parse_limit("turns"), "nesting or loop_turns");
  EXPECT_REFUSED(set_limit(Limit::rank, kMaxRank + 1), "from 8 to 32");
  EXPECT_REFUSED(set_limit(Limit::nodes, 0), "from 1 to");
  EXPECT_EQ(get_limit(Limit::rank), kMaxRank);
}

TEST(Limits, OnRank) {
  const TightLimits limits({{Limit::rank, 9}});
  const Tensor x = Tensor::empty(DType::int8, Shape::filled(9, 1));
  EXPECT_REFUSED(call("expand_dims", {x}, {{"axes", 0}}), "the rank is 10", kExceeded);
}

TEST(Limits, OnPixelsHoldAgainstAModelsOwnAndInFolding) {
  const Tensor file =
      call("encode_image", {tensor_of(DType::uint8, {2, 3, 1}, {1, 2, 3, 4, 5, 6})})[0];
  Graph graph;
  const TightLimits limits({{Limit::pixels, 5}});
  graph.add_output("y", graph.op("decode_image", {graph.constant(file)}, {{"max_pixels", 100}}));
  EXPECT_REFUSED(Model(graph).run({}), "the limit 'pixels' of 5", kExceeded);
  set_limit(Limit::pixels, 6);
  EXPECT_EQ(Model(graph).run({})[0].size(), 18);
}

TEST(Limits, OnNodesCountOutputsToo) {
  const TightLimits limits({{Limit::nodes, 3}});
  Graph graph;
  const Value x = graph.placeholder("x", DType::float32, {3});
  EXPECT_REFUSED(graph.op("unstack", {x}), "the limit 'nodes' of 3", kExceeded);
  const Value y = graph.op("neg", {graph.op("neg", {x})});
  EXPECT_REFUSED(graph.op("neg", {y}), "the limit 'nodes' of 3", kExceeded);
}

TEST(Limits, OnNodesStopFunctionsThatDoubleAtEachLevel) {
  using namespace onnx;
  const auto call_of = [](int level, const char* from, const char* to, int field_number) {
    return node(fmt::format("F{}", level), {from}, {to}, field(7, "f"), field_number);
  };
  std::string file = model(input("a", kFloat, {}) + call_of(40, "a", "c", 1) + outputs({"c"})) +
                     field(8, field(1, "f") + field(2, 1));
  for (int level = 0; level <= 40; ++level) {
    const std::string body =
        level == 0 ? node("Neg", {"a"}, {"c"}, {}, 7)
                   : call_of(level - 1, "a", "b", 7) + call_of(level - 1, "b", "c", 7);
    file += field(25, field(1, fmt::format("F{}", level)) + field(4, "a") + field(5, "c") + body +
                          field(9, field(2, 18)) + field(9, field(1, "f") + field(2, 1)) +
                          field(10, "f"));
  }
  const TightLimits limits({{Limit::nodes, 1000}});
  EXPECT_REFUSED(load(file), "the limit 'nodes' of 1000", kExceeded);
}

/// Loops, each inside the last, that count to 3. Gives the turns of the innermost.
Value count_in_loops(Graph& graph, int depth, Value total) {
  const auto number = [&](int32_t value) { return graph.constant(Tensor::scalar(value)); };
  if (depth == 0) return graph.op("add", {total, number(1)});
  return graph.while_loop(
      {total, number(0)}, [&](const Values& now) { return graph.op("less", {now[1], number(3)}); },
      [&](const Values& now) {
        return Values{count_in_loops(graph, depth - 1, now[0]),
                      graph.op("add", {now[1], number(1)})};
      })[0];
}

TEST(Limits, OnNestingAndOnTurnsThroughAllLevels) {
  const TightLimits limits({{Limit::nesting, 2}, {Limit::loop_turns, 3 + 9 - 1}});
  Graph graph;
  const Value start = graph.placeholder("start", DType::int32, {});
  EXPECT_REFUSED(count_in_loops(graph, 3, start), "the limit 'nesting' of 2", kExceeded);
  graph.add_output("y", count_in_loops(graph, 2, start));
  const Model model(graph);
  const auto run = [&] { return model.run({{"start", Tensor::scalar(0)}})[0]; };
  EXPECT_REFUSED(run(), "the limit 'loop_turns' of 11", kExceeded);
  set_limit(Limit::loop_turns, 3 + 9);
  for (int again = 0; again < 2; ++again) EXPECT_TRUE(matches(run(), Tensor::scalar(9)));
}

TEST(Limits, ATinyFileCannotClaimATerabyte) {
  using namespace onnx;
  const TightLimits limits({}, 1 << 20);
  const Shape huge{1 << 19, 1 << 19};
  EXPECT_REFUSED(load(model(field(5, tensor_header("w", kFloat, huge)) + outputs({"w"}))), "w");
  EXPECT_REFUSED(
      run(initializer("s", longs({2}, {1 << 19, 1 << 19})) + node("ConstantOfShape", {"s"}, {"z"}) +
          node("Exp", {"z"}, {"y"}) + outputs({"y"})),
      "memory budget", ErrorCode::out_of_memory);
  std::string array = as_string(encode_npy(Tensor::of<float>({1})));
  const std::string claim = "(524288, 524288), }";
  array.replace(array.find('('), claim.size(), claim);
  EXPECT_REFUSED(decode_npy(as_tensor(array)), "truncated");
}

TEST(Limits, APlansBytesCannotOverflow) {
  // Each dtype has an arena of its own, so this plan needs 4 bytes an element and then 1 more.
  const auto arena_bytes = [](int64_t count) {
    Graph graph;
    const Value x = graph.placeholder("x", DType::int8, {count});
    const Value wide = graph.op("cast", {graph.op("neg", {x})}, {{"dtype", DType::float32}});
    graph.add_output("y", graph.op("reduce_sum", {wide}));
    return Model(graph, {.optimize = false}).explain().arena_bytes;
  };
  constexpr int64_t kUnit = int64_t{1} << 58;
  EXPECT_EQ(arena_bytes(6 * kUnit), 30 * kUnit);
  EXPECT_REFUSED(arena_bytes(7 * kUnit), "overflows 64 bits");
  EXPECT_REFUSED(arena_bytes(9 * kUnit), "overflows 64 bits");
}

TEST(Limits, TheBudgetCoversCopiesOfText) {
  const Tensor text = Tensor::of<std::string>({std::string(100'000, 'x')});
  const int64_t before = memory_stats().live_bytes;
  const TightLimits limits({}, 1 << 20);
  const auto refused = [](FunctionRef<void()> action) {
    return refuses(action, "memory budget", ErrorCode::out_of_memory);
  };
  EXPECT_TRUE(refused([&] { call("tile", {text}, {{"repeats", 1000}}); }));
  EXPECT_TRUE(refused([&] { call("gather", {text, Tensor::of(std::vector<int32_t>(1000))}); }));
  using namespace tf;
  const Bytes repeated =
      number(1, kString) + tf::text(2, shape({1000})) + tf::text(8, std::string(9000, 'x'));
  const Bytes value = tf::text(5, tf::text(1, "value") + tf::text(2, tf::text(8, repeated)));
  EXPECT_TRUE(refused([&] {
    load_graph(as_tensor(tf::text(1, tf::text(1, "c") + tf::text(2, "Const") + value)));
  }));
  {
    // Writing over text, as each run does in its arena, takes no more.
    const Tensor copies = text.broadcast_to({5}).clone();
    for (int again = 0; again < 20; ++again) copies.copy_from(text);
    EXPECT_NEAR(memory_stats().live_bytes - before, 500'000, 1000);
  }
  EXPECT_EQ(memory_stats().live_bytes, before);
}

TEST(Limits, CoverListsAndLongAttributes) {
  const TightLimits limits({{Limit::nodes, 1000}}, 1 << 20);
  Graph graph;
  const Value list =
      graph.op("list_empty", {graph.constant(Tensor::scalar(100'000))}, {{"dtype", DType::int8}});
  graph.add_output("size", graph.op("list_size", {list}));
  EXPECT_REFUSED(Model(graph).run({}), "memory budget", ErrorCode::out_of_memory);
  const Value repeats =
      graph.op("broadcast_to", {graph.constant(Tensor::scalar(1))}, {{"shape", 100'000}});
  EXPECT_REFUSED(graph.op("tile", {graph.placeholder({"x"}), repeats}), "'nodes'", kExceeded);
}

/// A JVM's threads have a megabyte, of which Java's frames take their share.
TEST(Limits, TheDeepestNestingFitsASmallStack) {
  const auto build_save_load_and_run = [](void* result) -> void* {
    Graph graph;
    const Value yes = graph.placeholder("yes", DType::boolean, {});
    const auto nest = [&](const auto& again, int64_t depth) -> Values {
      if (depth == 0) return {graph.op("not_equal", {yes, yes})};
      return graph.if_else(
          yes, [&] { return again(again, depth - 1); }, [&] { return Values{yes}; });
    };
    graph.add_output("y", nest(nest, get_limit(Limit::nesting))[0]);
    const TemporaryFolder folder;
    save_graph(graph, folder / "deep.ndg");
    *static_cast<Tensor*>(result) =
        Model(load_graph(folder / "deep.ndg")).run({{"yes", Tensor::scalar(true)}})[0];
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // A sanitizer's frames are several times as large.
  pthread_attr_setstacksize(&attributes, kAddressesAreSanitized ? 8 << 20 : 256 << 10);
  pthread_t thread{};
  Tensor result;
  ASSERT_EQ(pthread_create(&thread, &attributes, build_save_load_and_run, &result), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_TRUE(matches(result, Tensor::scalar(false)));
}

TEST(Names, CannotSteerATerminalOrSpoilUtf8) {
  EXPECT_EQ(printable("caf\u00E9 \u5C42 \U0001F600"), "caf\u00E9 \u5C42 \U0001F600");
  EXPECT_EQ(printable("\x1B[2J\r\n\x7F"), R"(\x1b[2J\x0d\x0a\x7f)");
  // A C1 control, an overlong form, a surrogate, a code beyond Unicode and a cut character.
  EXPECT_EQ(printable("\xC2\x9B \xC0\x80 \xED\xA0\x80 \xF4\x90\x80\x80 \xE5\xB1"),
            R"(\xc2\x9b \xc0\x80 \xed\xa0\x80 \xf4\x90\x80\x80 \xe5\xb1)");
  EXPECT_REFUSED(onnx::run(onnx::node("\x1B]0;\xFF", {}, {"y"}) + onnx::outputs({"y"})),
                 R"(\x1b]0;\xff)", ErrorCode::unsupported);
}

}  // namespace
}  // namespace ndops::test
