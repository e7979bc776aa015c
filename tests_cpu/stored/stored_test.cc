// Graphs as each release saved them, a folder a release. They are never rewritten.
//
// A stored graph has no inputs without defaults. For each output "y" it holds the right values as
// "y/expected", and its metadata the largest error as "y/tolerance".

#include <gtest/gtest.h>

#include "ndops/graph_file.h"
#include "ndops/model.h"
#include "ndops/runtime.h"
#include "test_paths.h"
#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

namespace fs = std::filesystem;

const fs::path kStoredFolder = NDOPS_TESTS_FOLDER "/stored";

TEST(StoredGraphs, OpenAndGiveTheSameAnswers) {
  size_t outputs = 0;
  for (const auto& file : fs::recursive_directory_iterator(kStoredFolder)) {
    if (file.path().extension() != ".ndg") continue;
    const Graph graph = load_graph(file.path());
    const std::vector<Tensor> results = Model(graph).run({});
    for (size_t k = 0; k < results.size(); ++k, ++outputs) {
      const std::string& name = graph.outputs()[k];
      EXPECT_TRUE(matches(results[k], graph.evaluate(graph.value(name + "/expected")),
                          std::stod(graph.metadata().at(name + "/tolerance"))))
          << file << ": " << name;
    }
  }
  EXPECT_GT(outputs, 800U);
}

void add_checked_output(Graph& graph, const std::string& name, Value value, const Tensor& expected,
                        double tolerance = 0) {
  graph.add_output(name, value);
  graph.add_name(name + "/expected", graph.constant(expected));
  graph.metadata()[name + "/tolerance"] = fmt::format("{}", tolerance);
}

Graph graph_of_every_record() {
  Graph graph;
  for (const auto& [op, records] : op_table()) {
    int number = 0;
    for (const OpCase& record : records()) {
      Values inputs;
      for (const Tensor& input : record.inputs) {
        inputs.push_back(input.defined() ? graph.constant(input) : Value());
      }
      const auto count = static_cast<int>(record.expected.size());
      const Values outputs = graph.add(op, inputs, record.attributes, count);
      for (int k = 0; k < count; ++k) {
        add_checked_output(graph, fmt::format("{} {}", op, number++), outputs[k],
                           record.expected[k], record.tolerance);
      }
    }
  }
  return graph;
}

/// The running sums of the rows of x, negated if `flips`.
Graph graph_of_control_flow() {
  Graph graph;
  const Value x = graph.placeholder({"x",
                                     {DType::int32, Shape{kUnknownSize, 2}},
                                     {"rows", ""},
                                     Tensor::of<int32_t>({1, 2, 10, 20}, {2, 2})});
  const Value flips =
      graph.placeholder({"flips", {DType::boolean, Shape{}}, {}, Tensor::scalar(true)});
  graph.set_label("sums");
  const Values sums =
      graph.scan({graph.constant(Tensor::of<int32_t>({0, 0}))}, {x}, [&](const Values& now) {
        const Value sum = graph.op("add", {now[0], now[1]});
        return Values{sum, graph.if_else(
                               flips, [&] { return Values{graph.op("neg", {sum})}; },
                               [&] { return Values{sum}; })[0]};
      });
  add_checked_output(graph, "y", sums[1], Tensor::of<int32_t>({-1, -2, -11, -22}, {2, 2}));
  return graph;
}

/// Run once for each release; see docs/compatibility.md.
TEST(StoredGraphs, DISABLED_AreWrittenForThisRelease) {
  const fs::path folder = kStoredFolder / version().substr(0, version().rfind('.'));
  ASSERT_TRUE(fs::create_directory(folder)) << folder << " exists";
  save_graph(graph_of_every_record(), folder / "every_op.ndg");
  save_graph(graph_of_control_flow(), folder / "control_flow.ndg");
}

}  // namespace
}  // namespace ndops::test
