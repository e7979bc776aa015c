// Networks behind ops whose shapes depend on the data.

#include <gmock/gmock.h>

#include "ndops/call.h"
#include "ndops/graph_file.h"
#include "tests_cpu/formats/temporary_folder.h"
#include "tests_cpu/graph/random_graph.h"

namespace ndops::test {
namespace {

using ::testing::Contains;
using ::testing::Not;

/// relu(x · w), negated twice so that a rewrite can count the plans. Whole numbers keep it exact.
Graph network(const std::optional<Shape>& shape) {
  Graph graph;
  const Value x = graph.placeholder({.name = "x", .type = {DType::float32, shape}});
  const Value weights = graph.constant(Tensor::of<float>({1, -2, 3, 4, -5, 6}, {2, 3}));
  const Value product = graph.op("matmul", {x, graph.op("permute", {weights}, {{"axes", "1,0"}})});
  graph.add_output("y", graph.op("neg", {graph.op("relu", {product})}));
  return graph;
}

Tensor png(int64_t height, int64_t width) {
  return call("encode_image", {Random(height).tensor(DType::uint8, {height, width, 3})})[0];
}

class Stages : public ::testing::Test {
 protected:
  /// After the cast, nothing is known of the shape. The samples stay whole numbers.
  Value shrunk(int64_t side) {
    const Value floats = graph.op("cast", {photo}, {{"dtype", DType::float32}});
    return graph.op("resample", {floats}, {{"size", IntList{side, side}}, {"method", "nearest"}});
  }

  /// Runs the graph on pictures of many sizes, and expects what it gives without rewrites. Returns
  /// how often a plan was made of a `neg` with known shapes.
  int plans_for(const std::vector<Tensor>& files) {
    int plans = 0;
    Graph sketch;
    sketch.add_output("y", sketch.op("neg", {sketch.placeholder({.name = "a"})}));
    const Rewrite counter{
        .name = "count",
        .pattern = Pattern(sketch),
        .guard = [&](const Graph& planned, const Match& match) -> std::optional<std::string> {
          plans += planned.type(match.outputs[0].graph).is_static();
          return "it only counts";
        },
        .replace = [](Graph& /*planned*/, const Match& /*match*/) { return Values{}; }};
    const Model model(graph, {.rewrites = {counter}});
    const Model plain(graph, {.optimize = false});
    for (const Tensor& file : files) {
      const std::vector<NamedTensor> inputs{{"file", file}};
      std::vector<NodeProfile> profile;
      const std::vector<Tensor> results = model.run(inputs, {}, {}, &profile);
      const std::vector<Tensor> expected = plain.run(inputs);
      for (size_t k = 0; k < results.size(); ++k) {
        EXPECT_EQ(results[k].shape(), expected[k].shape());
        EXPECT_EQ(results[k].to_vector<float>(), expected[k].to_vector<float>());
      }
      std::vector<std::string> steps;
      for (const NodeProfile& step : profile) {
        steps.push_back(step.op);
        // Only a layer that was prepared in a plan names its algorithm.
        if (step.op == "dense") {
          EXPECT_NE(step.algorithm, "");
        }
      }
      EXPECT_THAT(steps, Contains("dense"));
      EXPECT_THAT(steps, Not(Contains("relu")));
    }
    return plans;
  }

  static std::vector<Tensor> many_sizes() {
    std::vector<Tensor> files;
    for (int64_t height = 1; height <= 12; ++height) files.push_back(png(height, 5));
    return files;
  }

  Graph graph;
  Value photo = graph.op("decode_image", {graph.placeholder("file", DType::uint8, {kUnknownSize})});
};

TEST_F(Stages, AFixedInputIsPlannedOnceForAllFiles) {
  const Value y = graph.include(network(Shape{4, 4, 3}), {{"x", shrunk(4)}})[0];
  graph.add_output("y", y);
  EXPECT_EQ(to_string(graph.type(y)), "float32[4, 4, 2]");
  EXPECT_EQ(plans_for(many_sizes()), 1);
  EXPECT_FALSE(Model(graph).explain().op_counts.contains("stage"));
}

TEST_F(Stages, ALetterboxedPhotoNeedsNone) {
  const Value fitted = graph.op("letterbox", {photo}, {{"size", IntList{4, 3}}});
  const Value x = graph.op("normalize_image", {fitted}, {{"scale", 1.0}});
  EXPECT_EQ(to_string(graph.type(x)), "float32[1, 3, 4, 3]");
  graph.add_output("y", graph.include(network(std::nullopt), {{"x", x}})[0]);
  EXPECT_EQ(plans_for(many_sizes()), 1);
}

TEST_F(Stages, AnOpenInputIsPlannedOnceForEachShapeThatItMeets) {
  const Value x = shrunk(4);
  const Value y = graph.include(network(Shape{kUnknownSize, kUnknownSize, 3}), {{"x", x}})[0];
  // What also depends on the photo's size stays out of the stage.
  const Value size = graph.op("cast", {graph.op("size", {photo})}, {{"dtype", DType::float32}});
  graph.add_output("y", y);
  graph.add_output("sum", graph.op("add", {y, size}));
  EXPECT_EQ(plans_for(many_sizes()), 1);
}

TEST_F(Stages, AStageNeverGivesUpPlanning) {
  const Value x = graph.op("cast", {photo}, {{"dtype", DType::float32}});
  graph.add_output("y", graph.include(network(std::nullopt), {{"x", x}})[0]);
  std::vector<Tensor> files = many_sizes();
  files.push_back(files[0]);
  EXPECT_EQ(plans_for(files), 12);
}

TEST_F(Stages, OneMayFollowAnotherAndSurvivesAFile) {
  const Value first = graph.include(network(std::nullopt), {{"x", shrunk(3)}})[0];
  const Value size = graph.op("cast", {graph.op("size", {photo})}, {{"dtype", DType::float32}});
  const Value rows = graph.op("reshape", {graph.op("add", {first, size})}, {{"shape", "-1,3"}});
  graph.add_output("y", graph.include(network(Shape{kUnknownSize, 3}), {{"x", rows}})[0]);
  const TemporaryFolder folder;
  save_graph(graph, folder / "two.ndg");
  graph = load_graph(folder / "two.ndg");
  EXPECT_EQ(plans_for(many_sizes()), 2);
}

TEST_F(Stages, AWrongShapeIsRefusedByTheRun) {
  graph.add_output("y", graph.include(network(Shape{4, 4, 3}), {{"x", shrunk(5)}})[0]);
  const Model model(graph);
  EXPECT_TRUE(refuses([&] { model.run({{"file", png(2, 2)}}); },
                      "expected float32[4, 4, 3], got float32[5, 5, 3]"));
}

}  // namespace
}  // namespace ndops::test
