#include <algorithm>

#include "cli/commands.h"
#include "cli/profile.h"
#include "cli/summary.h"
#include "cli/tensor_files.h"
#include "cli/text.h"
#include "ndops/graph_file.h"

namespace ndops::cli {
namespace {

/// A picture gets a batch axis if its placeholder has four axes.
Layout layout_for(const Graph& graph, const std::string& name) {
  if (!graph.has_value(name)) return Layout::any;
  const std::optional<Shape> shape = graph.type(graph.value(name)).shape;
  if (!shape) return Layout::any;
  return shape->size() == 4 ? Layout::nhwc : shape->size() == 3 ? Layout::hwc : Layout::any;
}

void report_cpu_nodes(const Model& model, const std::vector<NamedTensor>& inputs,
                      const std::vector<std::string>& outputs, Device device) {
  std::vector<NamedSpec> specs;
  specs.reserve(inputs.size());
  for (const auto& [name, tensor] : inputs) specs.push_back({name, tensor.spec()});
  for (const std::string& node : model.explain(specs, outputs, device).cpu_nodes) {
    fmt::print(stderr, "ndops: {} has no kernel for {} and ran on the CPU\n", printable(node),
               device);
  }
}

}  // namespace

void run_command(const RunArguments& arguments) {
  const LaunchContext& context = arguments.execution.context;
  require_available(context.device);
  std::vector<std::string> names;
  std::vector<OutputFile> files;
  for (const auto& [name, path] : arguments.outputs) {
    names.push_back(name);
    files.emplace_back(path);
  }

  const Graph graph = load_graph(arguments.model.path);
  const Model model(graph, arguments.model.options);
  std::vector<NamedTensor> inputs;
  for (const auto& [name, path] : arguments.inputs) {
    const Tensor tensor = read_input(path, layout_for(graph, name));
    inputs.push_back({name, tensor.dtype() == DType::string ? tensor : tensor.to(context.device)});
  }
  const Outcome outcome =
      execute(arguments.execution, [&] { return model.run(inputs, names, context); });
  if (!context.device.is_cpu()) report_cpu_nodes(model, inputs, names, context.device);

  std::vector<FileContent> contents;
  for (size_t k = 0; k < outcome.outputs.size(); ++k) {
    const Tensor& output = outcome.outputs[k];
    if (files.empty()) {
      fmt::print("{}: {}\n", printable(model.outputs()[k]), summarize(output));
    } else {
      contents.push_back(files[k].encode(output, output.rank() == 4 ? Layout::nhwc : Layout::any));
    }
  }
  if (arguments.profile || !arguments.trace_file.empty()) {
    const std::vector<NodeProfile> profile =
        fastest_profile(std::max(arguments.execution.repeat, 1), [&] {
          std::vector<NodeProfile> entries;
          model.run(inputs, names, context, &entries);
          return entries;
        });
    if (arguments.profile) print_profile(profile);
    if (!arguments.trace_file.empty()) {
      contents.push_back({arguments.trace_file, bytes_of(chrome_trace(profile))});
    }
  }
  write_files(contents);
  if (outcome.timing) print_timing(*outcome.timing);
}

}  // namespace ndops::cli
