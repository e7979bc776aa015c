#include "cli/commands.h"
#include "cli/summary.h"
#include "cli/tensor_files.h"
#include "ndops/call.h"

namespace ndops::cli {
namespace {

bool is_variadic(const std::vector<PortDef>& ports) {
  return !ports.empty() && ports.back().arity == Arity::variadic;
}

/// The port of the tensor at `index`: a variadic one takes all the rest.
const PortDef& port_at(const std::vector<PortDef>& ports, size_t index) {
  return ports[std::min(index, ports.size() - 1)];
}

void require_at_most(const OpDef& op, size_t tensors, std::string_view noun, size_t files) {
  REQUIRE_TRUE(files <= tensors, "{0} has {1} {2}{3}, but got {4} {2} files; see `ndops ops {0}`",
               op.name, tensors, noun, tensors == 1 ? "" : "s", files);
}

void print_outputs(const OpDef& op, const std::vector<Tensor>& outputs) {
  for (size_t k = 0; k < outputs.size(); ++k) {
    const PortDef& port = port_at(op.outputs, k);
    const std::string name = port.arity == Arity::variadic
                                 ? fmt::format("{}[{}]", port.name, k + 1 - op.outputs.size())
                                 : port.name;
    fmt::print("{}: {}\n", name, summarize(outputs[k]));
  }
}

void write_outputs(const OpDef& op, const std::vector<Tensor>& outputs,
                   const std::vector<OutputFile>& files) {
  require_at_most(op, outputs.size(), "output", files.size());
  std::vector<FileContent> contents;
  contents.reserve(files.size());
  for (size_t k = 0; k < files.size(); ++k) {
    contents.push_back(files[k].encode(outputs[k], port_at(op.outputs, k).layout));
  }
  write_files(contents);
}

}  // namespace

void op_command(const OpArguments& arguments) {
  // What can be refused without reading a file or running the op is refused first.
  const OpDef& op = find_op(arguments.name);
  const LaunchContext& context = arguments.execution.context;
  require_available(context.device);
  const std::vector<OutputFile> files(arguments.output_files.begin(), arguments.output_files.end());
  if (!is_variadic(op.inputs)) {
    require_at_most(op, op.inputs.size(), "input", arguments.input_files.size());
  }
  if (!is_variadic(op.outputs)) require_at_most(op, op.outputs.size(), "output", files.size());

  std::vector<Tensor> inputs;
  inputs.reserve(arguments.input_files.size());
  for (const std::string& path : arguments.input_files) {
    const PortDef& port = port_at(op.inputs, inputs.size());
    const Device device = port.sets_attribute ? Device{} : context.device;
    inputs.push_back(read_input(path, port.layout).to(device));
  }
  const Outcome outcome =
      execute(arguments.execution, [&] { return call(op, inputs, arguments.attributes, context); });

  if (files.empty()) {
    print_outputs(op, outcome.outputs);
  } else {
    write_outputs(op, outcome.outputs, files);
  }
  if (outcome.timing) print_timing(*outcome.timing);
}

}  // namespace ndops::cli
