#include <algorithm>
#include <utility>

#include "cli/commands.h"
#include "cli/folder.h"
#include "cli/profile.h"
#include "cli/summary.h"
#include "cli/tensor_files.h"
#include "cli/text.h"
#include "ndops/graph_file.h"

namespace ndops::cli {
namespace {

/// A model, and the names of what is wanted from it.
class Runner {
 public:
  explicit Runner(const RunArguments& arguments)
      : arguments_(arguments),
        context_(arguments.execution.context),
        graph_(load_graph(arguments.model.path)),
        model_(graph_, arguments.model.options) {
    for (const NamedText& output : arguments.outputs) {
      graph_.value(output.name);
      names_.push_back(output.name);
    }
  }

  PictureInput picture_input(const std::string& name) const {
    const std::vector<Placeholder>& all = model_.placeholders();
    const auto found = std::ranges::find(all, name, &Placeholder::name);
    // The model is the one to explain a name that it does not take.
    if (found == all.end()) model_.explain(std::vector<NamedSpec>{{name, {}}});
    return {found == all.end() ? Placeholder{name, graph_.type(graph_.value(name))} : *found,
            arguments_.pictures};
  }

  NamedTensor on_device(const std::string& name, const Tensor& tensor) const {
    return {name, tensor.dtype() == DType::string ? tensor : tensor.to(context_.device)};
  }

  /// All inputs but `left_out`, which is a picture if it is not null.
  std::vector<NamedTensor> read_inputs(const NamedText* left_out) const {
    std::vector<NamedTensor> inputs;
    bool has_picture = left_out != nullptr;
    for (const NamedText& input : arguments_.inputs) {
      if (&input == left_out) continue;
      const Tensor bytes = read_file(input.value);
      const bool is_picture = format_of_content(bytes) == FileFormat::png ||
                              format_of_content(bytes) == FileFormat::jpeg;
      has_picture |= is_picture;
      inputs.push_back(
          on_device(input.name, is_picture ? picture_input(input.name).convert(bytes, input.value)
                                           : decode_input(bytes, input.value, Layout::any)));
    }
    REQUIRE_TRUE(has_picture || !arguments_.pictures.any(),
                 "--size, --mean and --std are for pictures, but no input is one");
    return inputs;
  }

  /// Writes the outputs to `files`, or without any prints a summary of each after `prefix`.
  void run(const std::vector<NamedTensor>& inputs, const std::vector<OutputFile>& files,
           const std::string& prefix) {
    const Outcome outcome =
        execute(arguments_.execution, [&] { return model_.run(inputs, names_, context_); });
    if (!context_.device.is_cpu() && !std::exchange(has_reported_, true)) report_cpu_nodes(inputs);

    std::vector<FileContent> contents;
    for (size_t k = 0; k < outcome.outputs.size(); ++k) {
      const Tensor& output = outcome.outputs[k];
      if (files.empty()) {
        fmt::print("{}{}: {}\n", prefix, printable(model_.outputs()[k]), summarize(output));
      } else {
        contents.push_back(
            files[k].encode(output, output.rank() == 4 ? Layout::nhwc : Layout::any));
      }
    }
    if (arguments_.profile || !arguments_.trace_file.empty()) {
      const std::vector<NodeProfile> profile =
          fastest_profile(std::max(arguments_.execution.repeat, 1), [&] {
            std::vector<NodeProfile> entries;
            model_.run(inputs, names_, context_, &entries);
            return entries;
          });
      if (arguments_.profile) print_profile(profile);
      if (!arguments_.trace_file.empty()) {
        contents.push_back({arguments_.trace_file, bytes_of(chrome_trace(profile))});
      }
    }
    write_files(contents);
    if (outcome.timing) print_timing(*outcome.timing);
  }

 private:
  void report_cpu_nodes(const std::vector<NamedTensor>& inputs) const {
    std::vector<NamedSpec> specs;
    specs.reserve(inputs.size());
    for (const auto& [name, tensor] : inputs) specs.push_back({name, tensor.spec()});
    for (const std::string& node : model_.explain(specs, names_, context_.device).cpu_nodes) {
      fmt::print(stderr, "ndops: {} has no kernel for {} and ran on the CPU\n", printable(node),
                 context_.device);
    }
  }

  const RunArguments& arguments_;
  const LaunchContext& context_;
  Graph graph_;
  Model model_;
  std::vector<std::string> names_;
  bool has_reported_ = false;
};

/// Null if no input is a folder.
const NamedText* folder_input(const RunArguments& arguments) {
  const NamedText* folder = nullptr;
  for (const NamedText& input : arguments.inputs) {
    std::error_code reported_by_reading;
    if (!std::filesystem::is_directory(input.value, reported_by_reading)) continue;
    REQUIRE_TRUE(folder == nullptr, "only one input can be a folder, but {} is a second",
                 input.value);
    folder = &input;
  }
  return folder;
}

void run_over_folder(const RunArguments& arguments, const NamedText& folder) {
  REQUIRE_TRUE(
      arguments.execution.repeat == 0 && !arguments.profile && arguments.trace_file.empty(),
      "--repeat, --profile and --trace take one picture, but {} is a folder", folder.value);
  const std::vector<std::filesystem::path> pictures = pictures_in(folder.value);
  Runner runner(arguments);
  const PictureInput picture_input = runner.picture_input(folder.name);
  const std::vector<NamedTensor> other_inputs = runner.read_inputs(&folder);
  std::vector<std::string> patterns;
  patterns.reserve(arguments.outputs.size());
  for (const NamedText& output : arguments.outputs) patterns.push_back(output.value);
  prepare_outputs(pictures, patterns);

  for_each_picture(pictures, [&](const std::filesystem::path& picture) {
    std::vector<NamedTensor> inputs = other_inputs;
    inputs.push_back(
        runner.on_device(folder.name, picture_input.convert(read_file(picture), picture)));
    std::vector<OutputFile> files;
    files.reserve(patterns.size());
    for (const std::string& pattern : patterns) files.emplace_back(named_after(picture, pattern));
    runner.run(inputs, files, printable(picture.native()) + ": ");
  });
}

}  // namespace

void run_command(const RunArguments& arguments) {
  require_available(arguments.execution.context.device);
  // First, so that a wrong extension is refused before any work.
  std::vector<OutputFile> files;
  files.reserve(arguments.outputs.size());
  for (const NamedText& output : arguments.outputs) files.emplace_back(output.value);

  if (const NamedText* folder = folder_input(arguments)) return run_over_folder(arguments, *folder);
  Runner runner(arguments);
  runner.run(runner.read_inputs(nullptr), files, "");
}

}  // namespace ndops::cli
