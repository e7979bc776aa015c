// small_model FILE.ndg saves a graph there, and prints its result and then the ops of its plan.
// A built-in rewrite turns its matmul into dense, if the build has that op.

#include <fmt/ranges.h>
#include <ndops/graph_file.h>
#include <ndops/model.h>

#include <ranges>

using namespace ndops;

int main(int /*argc*/, char** argv) {
  try {
    Graph graph;
    const Value x = graph.placeholder("x", DType::float32, {2, 2});
    const Value weights = graph.constant(Tensor::of<float>({1, 2, 3, -4}, {2, 2}));
    const Value layer = graph.op("relu", {graph.op("matmul", {x, weights})});
    graph.add_output("y", graph.op("subtract", {graph.op("multiply", {layer, layer}), x}));
    save_graph(graph, argv[1]);

    const Model model(graph);
    const Tensor y = model.run({{"x", Tensor::of<float>({1, 2, 3, 1}, {2, 2})}})[0];
    fmt::print("{}\n", fmt::join(y.to_vector<float>(), " "));
    const PlanReport plan = model.explain();
    fmt::print("{}\n", fmt::join(std::views::keys(plan.op_counts), " "));
    return 0;
  } catch (const Error& error) {
    fmt::print("{}\n", error.what());
    return 1;
  }
}
