#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "cli/commands.h"
#include "cli/text.h"
#include "ndops/graph_file.h"
#include "ndops/op_selection.h"

namespace ndops::cli {
namespace {

Shape parse_shape(const NamedText& given) {
  Shape shape;
  for (std::string_view rest = given.value; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(','));
    int64_t size = -1;
    REQUIRE_TRUE(std::from_chars(word.begin(), word.end(), size).ptr == word.end() && size >= 0,
                 "the shape of '{}' must be sizes with commas between, got '{}'", given.name,
                 given.value);
    shape.push_back(size);
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  }
  return shape;
}

/// The shapes that were given, and with `guesses` 1 for each other size that is unknown.
std::vector<NamedSpec> input_specs(const Graph& graph, const std::vector<NamedText>& shapes,
                                   bool guesses) {
  std::vector<NamedSpec> specs;
  for (const NamedText& given : shapes) {
    const DType dtype = graph.type(graph.value(given.name)).dtype.value_or(DType::float32);
    specs.push_back({given.name, {dtype, parse_shape(given)}});
  }
  for (const Placeholder& placeholder : graph.placeholders()) {
    const auto& [dtype, shape, is_list] = placeholder.type;
    if (!guesses || !dtype || !shape || placeholder.default_value.defined() ||
        std::ranges::count(shapes, placeholder.name, &NamedText::name) > 0) {
      continue;
    }
    specs.push_back({placeholder.name, {*dtype, *shape}});
    std::ranges::replace(specs.back().spec.shape, kUnknownSize, int64_t{1});
  }
  return specs;
}

PlanReport plan_of(const Graph& graph, const InspectArguments& arguments) {
  const Model model(graph, arguments.model.options);
  try {
    return model.explain(input_specs(graph, arguments.shapes, true), {}, arguments.device);
  } catch (const Error&) {
    // A model need not work at size 1.
    return model.explain(input_specs(graph, arguments.shapes, false), {}, arguments.device);
  }
}

void print_interface(const Graph& graph) {
  constexpr size_t kShownLength = 200;
  for (const auto& [key, text] : graph.metadata()) {
    fmt::print("{}: {}{}\n", printable(key), printable(text.substr(0, kShownLength)),
               text.size() > kShownLength ? "..." : "");
  }
  fmt::print("Inputs\n");
  for (const Placeholder& placeholder : graph.placeholders()) {
    std::string notes;
    for (size_t axis = 0; axis < placeholder.axis_names.size(); ++axis) {
      const std::string& name = placeholder.axis_names[axis];
      if (!name.empty()) notes += fmt::format(", axis {} is {}", axis, printable(name));
    }
    fmt::print("  {}: {}{}{}\n", printable(placeholder.name), placeholder.type, notes,
               placeholder.default_value.defined() ? ", optional" : "");
  }
  fmt::print("Outputs\n");
  for (const std::string& name : graph.outputs()) {
    fmt::print("  {}: {}\n", printable(name), graph.type(graph.value(name)));
  }
}

void print_plan(const PlanReport& plan, bool verbose) {
  fmt::print("Planned for\n");
  for (const Placeholder& placeholder : plan.graph.placeholders()) {
    fmt::print("  {}: {}\n", printable(placeholder.name), placeholder.type);
  }
  fmt::print("Rewrites\n");
  for (const RewriteReport& rewrite : plan.rewrites) {
    fmt::print("  {}: fired {}, refused {}\n", rewrite.name, rewrite.fired,
               rewrite.refusals.size());
    for (const std::string& refusal : rewrite.refusals) {
      if (verbose) fmt::print("    {}\n", printable(refusal));
    }
  }
  fmt::print("Ops\n");
  for (const auto& [op, count] : plan.op_counts) fmt::print("  {}: {}\n", op, count);
  for (const std::string& node : plan.cpu_nodes) fmt::print("On the CPU: {}\n", printable(node));
  fmt::print("Arena: {} bytes a run\n", plan.arena_bytes);
}

}  // namespace

void inspect_command(const InspectArguments& arguments) {
  built_in_rewrites();  // Making their patterns looks up ops that the model may never need.
  Graph graph;
  std::set<std::string> needed = ops_used_by([&] { graph = load_graph(arguments.model.path); });
  if (arguments.graphviz) return fmt::print("{}", to_graphviz(plan_of(graph, arguments).graph));
  print_interface(graph);
  PlanReport plan;
  needed.merge(ops_used_by([&] { plan = plan_of(graph, arguments); }));
  print_plan(plan, arguments.nodes);
  fmt::print("A selective build needs: -DNDOPS_OPS={}\n", fmt::join(needed, ","));
  if (arguments.nodes) fmt::print("\n{}", to_text(plan.graph));
}

}  // namespace ndops::cli
