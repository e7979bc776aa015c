#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/execution.h"
#include "cli/picture_input.h"
#include "ndops/attribute.h"
#include "ndops/model.h"

// Each subcommand is a struct of arguments and a function in a file of its own. It prints to
// standard output and refuses by throwing an Error. Only main.cc knows the parser.

namespace ndops::cli {

struct OpsArguments {
  /// Absent for all ops.
  std::optional<std::string> name;
  bool json = false;
};
void ops_command(const OpsArguments& arguments);

struct OpArguments {
  std::string name;
  std::vector<std::string> input_files;
  Attributes attributes;
  std::vector<std::string> output_files;
  Execution execution;
};
void op_command(const OpArguments& arguments);

/// NAME=VALUE.
struct NamedText {
  std::string name;
  std::string value;
};

struct ModelArguments {
  std::string path;
  ModelOptions options;
};

struct RunArguments {
  ModelArguments model;
  std::vector<NamedText> inputs;
  std::vector<NamedText> outputs;
  PictureOptions pictures;
  bool profile = false;
  std::string trace_file;
  Execution execution;
};
void run_command(const RunArguments& arguments);

struct InspectArguments {
  ModelArguments model;
  std::vector<NamedText> shapes;
  Device device;
  bool nodes = false;
  bool graphviz = false;
};
void inspect_command(const InspectArguments& arguments);

struct ConvertArguments {
  std::string model;
  std::string output;
};
void convert_command(const ConvertArguments& arguments);

void doctor_command();

}  // namespace ndops::cli
