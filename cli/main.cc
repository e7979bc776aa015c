// The command line's grammar. CLI11 is slow to compile, so no other file includes it.

#include <CLI/CLI.hpp>

#include <cstdio>
#include <limits>
#include <memory>
#include <new>

#include "cli/commands.h"
#include "ndops/runtime.h"

namespace ndops::cli {
namespace {

constexpr int kRefused = 1;
constexpr int kWrongCall = 2;

/// Makes a flag take one value each time it is given, and leave the words after that alone.
CLI::Option* repeatable(CLI::Option* option, const std::string& value_name) {
  return option->type_name(value_name)->allow_extra_args(false);
}

/// Splits at the first "=": the value may hold more.
Attribute parse_attribute(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw CLI::ValidationError("--attr", "expected KEY=VALUE, got " + text);
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void add_execution_options(CLI::App& command, Execution& execution) {
  const auto set_device = [&execution](const std::string& text) {
    try {
      execution.context.device = parse_device(text);
    } catch (const Error& error) {
      throw CLI::ValidationError("--device", error.what());
    }
  };
  const auto positive = CLI::Range(1, std::numeric_limits<int>::max()).description("");
  command.add_option_function<std::string>("--device", set_device, "Where to run (default: cpu)")
      ->type_name("cpu|cuda[:N]");
  command
      .add_option("--threads", execution.context.threads, "The most threads to use (default: all)")
      ->type_name("N")
      ->check(positive);
  command.add_option("--repeat", execution.repeat, "Warm up, then time N calls and print JSON")
      ->type_name("N")
      ->check(positive);
}

void add_ops(CLI::App& app) {
  const auto arguments = std::make_shared<OpsArguments>();
  CLI::App& command = *app.add_subcommand("ops", "List the ops, or describe one");
  command
      .add_option_function<std::string>(
          "NAME", [arguments](const std::string& name) { arguments->name = name; },
          "The op to describe")
      ->type_name("");
  command.add_flag("--json", arguments->json, "Print an array of descriptions as JSON");
  command.callback([arguments] { ops_command(*arguments); });
}

void add_op(CLI::App& app) {
  const auto arguments = std::make_shared<OpArguments>();
  const auto set_attributes = [arguments](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) arguments->attributes.push_back(parse_attribute(text));
  };
  CLI::App& command = *app.add_subcommand("op", "Run an op on files");
  command.add_option("NAME", arguments->name, "The op")->type_name("")->required();
  command.add_option("FILE", arguments->input_files, "Its inputs in order: .npy, PNG or JPEG")
      ->type_name("");
  repeatable(command.add_option_function<std::vector<std::string>>(
                 "--attr", set_attributes, "An attribute; lists are comma-separated"),
             "KEY=VALUE");
  repeatable(command.add_option("--output", arguments->output_files,
                                "Takes the next output: .npy, .png or .jpg (default: a summary)"),
             "FILE");
  add_execution_options(command, arguments->execution);
  command.callback([arguments] { op_command(*arguments); });
}

void add_doctor(CLI::App& app) {
  app.add_subcommand("doctor", "Show what ndops can use on this machine")->callback(doctor_command);
}

int report(int status, const char* message) {
  std::fprintf(stderr, "ndops: %s\n", message);
  if (status == kWrongCall) std::fputs("Run `ndops --help` for the usage.\n", stderr);
  return status;
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Runs tensor ops on .npy, PNG and JPEG files.", "ndops");
  app.set_version_flag("--version", fmt::format("ndops {}", version()));
  // With a minimum of 1, a misspelt subcommand would be reported as a missing one.
  app.require_subcommand(0, 1);
  add_ops(app);
  add_op(app);
  add_doctor(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return report(kWrongCall, error.what());
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return kWrongCall;
  }
  if (std::fflush(stdout) != 0) return report(kRefused, "cannot write to standard output");
  return 0;
}

}  // namespace
}  // namespace ndops::cli

int main(int argc, char** argv) {
  using namespace ndops::cli;
  try {
    return parse_and_run(argc, argv);
  } catch (const std::bad_alloc&) {
    return report(kRefused, "out of memory");
  } catch (const std::exception& error) {
    return report(kRefused, error.what());
  }
}
