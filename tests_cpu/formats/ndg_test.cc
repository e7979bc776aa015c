#include <gmock/gmock.h>

#include <cstring>
#include <limits>

#include "core/attribute_set.h"
#include "formats/file.h"
#include "formats/ndg/header.h"
#include "ndops/graph_file.h"
#include "ndops/model.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/formats/temporary_folder.h"

namespace ndops::test {
namespace {

using namespace std::string_literals;

std::string saved(const Graph& graph) {
  const TemporaryFolder folder;
  save_graph(graph, folder / "graph.ndg");
  return folder.read("graph.ndg");
}

Graph loaded(std::string_view file) {
  return load_graph(as_tensor(file));
}

/// Has every kind of node. For each row of x, y is the sum so far, doubled if `twice`.
Graph sample_graph() {
  Graph graph;
  const Value x = graph.placeholder(
      {.name = "x", .type = {DType::float32, Shape{kUnknownSize, 2}}, .axis_names = {"rows", ""}});
  const Value twice = graph.placeholder(
      {.name = "twice", .type = {DType::boolean, Shape{}}, .default_value = Tensor::scalar(true)});
  graph.placeholder({.name = "unused", .type = {.dtype = DType::int8, .is_list = true}});
  graph.set_label("sums");
  const Values sums =
      graph.scan({graph.constant(Tensor::of<float>({0, 0}))}, {x}, [&](const Values& now) {
        const Value sum = graph.op("add", {now[0], now[1]});
        const Values shown = graph.if_else(
            twice,
            [&] {
              return Values{graph.op("multiply", {sum, graph.constant(Tensor::scalar(2.F))})};
            },
            [&] { return Values{sum}; });
        return Values{sum, shown[0]};
      });
  graph.set_label("ends");
  graph.add_name("last", sums[0]);
  graph.add_name("second", graph.add("unstack", {{sums[1]}}, {{"axis", 1}}, 2)[1]);
  graph.add_output("y", sums[1]);
  graph.add_output("words", graph.constant(Tensor::of<std::string>({"a\0b"s, "", "\u00E9"})));
  graph.metadata()["note"] = "two\nlines";
  return graph;
}

/// With the checksum put right, so that the checks behind it are reached.
std::string resealed(std::string file) {
  ndg::Header header;
  if (file.size() < sizeof(header)) return file;
  std::memcpy(&header, file.data(), sizeof(header));
  header.description_checksum = ndg::checksum(file.substr(sizeof(header), header.description_size));
  std::memcpy(file.data(), &header, sizeof(header));
  return file;
}

TEST(Ndg, KeepsAllOfAGraph) {
  const Graph original = sample_graph();
  const Graph graph = loaded(saved(original));
  EXPECT_EQ(graph.names(), original.names());
  EXPECT_EQ(graph.outputs(), original.outputs());
  EXPECT_EQ(graph.metadata(), original.metadata());
  EXPECT_EQ(graph.node(graph.value("second")).label, "ends");
  for (const std::string& name : graph.names()) {
    EXPECT_EQ(graph.type(graph.value(name)), original.type(original.value(name))) << name;
  }
  EXPECT_THAT(graph.placeholders()[0].axis_names, testing::ElementsAre("rows", ""));
  EXPECT_EQ(saved(graph), saved(original));

  const Model model(graph);
  const Tensor x = Tensor::of<float>({1, 2, 10, 20}, {2, 2});
  const std::vector<Tensor> results = model.run({{"x", x}});
  EXPECT_TRUE(matches(results[0], Tensor::of<float>({2, 4, 22, 44}, {2, 2})));
  EXPECT_THAT(results[1].to_vector<std::string>(), testing::ElementsAre("a\0b"s, "", "\u00E9"));
  EXPECT_TRUE(matches(model.run({{"x", x}, {"twice", Tensor::scalar(false)}}, {"second"})[0],
                      Tensor::of<float>({2, 22})));
}

TEST(Ndg, KeepsTensorsOfEveryDtype) {
  Random random(3);
  for (const DType dtype : dtypes_in(kNumbersAndBool)) {
    for (const Shape& shape : {Shape{}, Shape{0, 2}, Shape{7, 31}}) {
      const Tensor tensor = random.tensor(dtype, shape, 0, dtype == DType::boolean ? 1 : 100);
      Graph graph;
      graph.add_output("w", graph.constant(tensor));
      graph = loaded(saved(graph));
      EXPECT_TRUE(matches(graph.evaluate(graph.value("w")), tensor));
    }
  }
}

TEST(Ndg, TheTextOfAnAttributeLosesNothing) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<AttrValue> values{
      true,
      std::numeric_limits<int64_t>::min(),
      0.1 + 0.2,
      std::numeric_limits<double>::denorm_min(),
      -kInfinity,
      IntList{},
      IntList{-1},
      FloatList{},
      FloatList{1e300, kInfinity},
      DType::bfloat16,
      Window(),
      Window::parse("size=3x1 stride=2x1 pad=1_-1x0_0 lhs_dilate=1x2 rhs_reversal=0x1"),
      Padding(),
      Padding::parse("1_-2_3x0_0")};
  for (const AttrValue& value : values) {
    EXPECT_TRUE(convert_attribute(to_string(value), type_of(value)) == value) << to_string(value);
  }
}

TEST(Ndg, WeightsAreAlignedViewsOfTheFileAndOutliveItsReplacement) {
  const Tensor weights = Random(5).tensor(DType::float32, {1001});
  Graph graph;
  graph.add_output("odd", graph.constant(Tensor::of<uint8_t>({1, 2, 3})));
  graph.add_output("w", graph.constant(weights));
  const TemporaryFolder folder;
  save_graph(graph, folder / "g.ndg");

  const Tensor file = map_file(folder / "g.ndg").bytes;
  graph = load_graph(file);
  const Tensor view = graph.evaluate(graph.value("w"));
  EXPECT_TRUE(view.overlaps(file));
  EXPECT_EQ((view.bytes() - file.bytes()) % 64, 0);

  save_graph(graph, folder / "g.ndg");
  save_graph(Graph(), folder / "g.ndg");
  EXPECT_TRUE(matches(view, weights));
  EXPECT_TRUE(load_graph(folder / "g.ndg").names().empty());
}

TEST(Ndg, AFailedSaveLeavesTheOldFile) {
  const TemporaryFolder folder;
  folder.write("g.ndg", "old");
  const auto fail_halfway = [](const ByteSink& sink) {
    sink(std::as_bytes(std::span("new")));
    fail(ErrorCode::io, "no more");
  };
  EXPECT_REFUSED(write_file(folder / "g.ndg", fail_halfway), "g.ndg: no more", ErrorCode::io);
  EXPECT_EQ(folder.read("g.ndg"), "old");
  EXPECT_THAT(folder.names(), testing::ElementsAre("g.ndg"));
}

TEST(Ndg, SaysWhatIsWrongWithAFile) {
  const std::string file = saved(sample_graph());
  const auto changed = [&](size_t at, std::string_view bytes) {
    return std::string(file).replace(at, bytes.size(), bytes);
  };
  EXPECT_REFUSED(loaded(changed(8, "\x07")), "version 7", ErrorCode::unsupported);
  EXPECT_REFUSED(loaded(std::string(file).erase(4, 1)), "copied as text");
  EXPECT_REFUSED(loaded(file + "x"), "corrupt");
  for (size_t size = 4; size < file.size(); size += 13) {
    EXPECT_REFUSED(loaded(file.substr(0, size)), "truncated");
  }
  const std::string other_op = changed(file.find("multiply"), "mystique");
  EXPECT_REFUSED(loaded(other_op), "checksum");
  EXPECT_REFUSED(loaded(resealed(other_op)), "mystique", ErrorCode::unsupported);
}

TEST(Ndg, SurvivesMutationsBehindItsChecksum) {
  const std::string file = saved(sample_graph());
  Random random(7);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string mutated = file;
    // Small numbers make offsets and value numbers that nearly fit.
    mutated[random.bits() % file.size()] =
        static_cast<char>(random.bits() >> random.pick({56, 60}));
    try {
      loaded(resealed(mutated));
    } catch (const Error& error) {
      EXPECT_NE(error.code(), ErrorCode::internal) << "trial " << trial << ": " << error.what();
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace ndops::test
