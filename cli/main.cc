// The command line's grammar. CLI11 is slow to compile, so no other file includes it.

#include <CLI/CLI.hpp>

#include <charconv>
#include <cstdio>
#include <limits>
#include <memory>
#include <new>
#include <sstream>

#include "cli/commands.h"
#include "ndops/limits.h"
#include "ndops/printable.h"
#include "ndops/runtime.h"

namespace ndops::cli {
namespace {

constexpr int kRefused = 1;
constexpr int kWrongCall = 2;

/// Makes a flag take one value each time it is given, and leave the words after that alone.
CLI::Option* repeatable(CLI::Option* option, const std::string& value_name) {
  return option->type_name(value_name)->allow_extra_args(false);
}

/// A flag that takes `form`, such as KEY=VALUE, and splits it at the first "=".
void add_pairs(CLI::App& command, const std::string& flag, const std::string& form,
               const std::string& help, const std::function<void(NamedText)>& take) {
  const auto split_each = [=](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const size_t equals = text.find('=');
      if (equals == 0 || equals == std::string::npos) {
        throw CLI::ValidationError(flag, fmt::format("expected {}, got {}", form, text));
      }
      take({text.substr(0, equals), text.substr(equals + 1)});
    }
  };
  repeatable(command.add_option_function<std::vector<std::string>>(flag, split_each, help), form);
}

void add_pairs(CLI::App& command, const std::string& flag, const std::string& form,
               const std::string& help, std::vector<NamedText>& pairs) {
  add_pairs(command, flag, form, help,
            [&pairs](NamedText pair) { pairs.push_back(std::move(pair)); });
}

void add_device_option(CLI::App& command, Device& device) {
  const auto set_device = [&device](const std::string& text) {
    try {
      device = parse_device(text);
    } catch (const Error& error) {
      throw CLI::ValidationError("--device", error.what());
    }
  };
  command.add_option_function<std::string>("--device", set_device, "Where to run (default: cpu)")
      ->type_name("cpu|cuda[:N]");
}

void add_limit_option(CLI::App& command) {
  add_pairs(command, "--limit", "NAME=N",
            "Change a limit: rank, pixels, nodes, nesting, loop_turns, or memory in bytes",
            [](const NamedText& given) {
              try {
                int64_t value = 0;
                const char* end = given.value.data() + given.value.size();
                const auto parsed = std::from_chars(given.value.data(), end, value);
                REQUIRE_TRUE(parsed.ec == std::errc() && parsed.ptr == end,
                             "expected a whole number, got '{}'", given.value);
                given.name == "memory" ? set_memory_budget(value)
                                       : set_limit(parse_limit(given.name), value);
              } catch (const Error& error) {
                throw CLI::ValidationError("--limit", error.what());
              }
            });
}

void add_execution_options(CLI::App& command, Execution& execution) {
  add_device_option(command, execution.context.device);
  const auto positive = CLI::Range(1, std::numeric_limits<int>::max()).description("");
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
  CLI::App& command = *app.add_subcommand("op", "Run an op on files");
  command.add_option("NAME", arguments->name, "The op")->type_name("")->required();
  command.add_option("FILE", arguments->input_files, "Its inputs in order: .npy, PNG or JPEG")
      ->type_name("");
  add_pairs(command, "--attr", "KEY=VALUE", "An attribute; lists are comma-separated",
            [arguments](NamedText pair) {
              arguments->attributes.push_back({std::move(pair.name), std::move(pair.value)});
            });
  repeatable(command.add_option("--output", arguments->output_files,
                                "Takes the next output: .npy, .png or .jpg (default: a summary)"),
             "FILE");
  add_execution_options(command, arguments->execution);
  add_limit_option(command);
  command.callback([arguments] { op_command(*arguments); });
}

void add_model_path(CLI::App& command, std::string& path) {
  command.add_option("MODEL", path, "An ONNX, frozen TensorFlow, SameDiff or .ndg file")
      ->type_name("")
      ->required();
  add_limit_option(command);
}

void add_model_options(CLI::App& command, ModelArguments& model) {
  add_model_path(command, model.path);
  command.add_flag_callback(
      "--no-optimize", [&model] { model.options.optimize = false; }, "Apply no rewrites");
  repeatable(command.add_option("--disable", model.options.disabled, "Leave out this rewrite"),
             "REWRITE");
}

void add_picture_options(CLI::App& command, PictureOptions& options) {
  const auto add_list = [&]<class T>(const std::string& flag, const std::string& form,
                                     const std::string& help, size_t most, std::vector<T>& values) {
    const auto parse = [flag, form, most, &values](const std::string& text) {
      // The added comma gives a last, empty part if the text ends in one.
      std::istringstream parts(text + ",");
      for (std::string part; std::getline(parts, part, ',');) {
        T& value = values.emplace_back();
        const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), value);
        if (error != std::errc() || end != part.data() + part.size() || values.size() > most ||
            (std::is_integral_v<T> && value <= 0)) {
          throw CLI::ValidationError(flag, fmt::format("expected {}, got {}", form, text));
        }
      }
    };
    command.add_option_function<std::string>(flag, parse, help)->type_name(form);
  };
  add_list("--size", "HEIGHT[,WIDTH]", "Resize pictures (default: to the input's fixed size)", 2,
           options.size);
  add_list("--mean", "R[,G,B]", "Subtract this from pixels that go from 0 to 1", 4, options.mean);
  add_list("--std", "R[,G,B]", "Then divide them by this", 4, options.deviation);
}

void add_run(CLI::App& app) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App& command = *app.add_subcommand("run", "Run a model on files");
  add_model_options(command, arguments->model);
  add_pairs(command, "--input", "NAME=FILE", "An input: .npy, PNG, JPEG or a folder of pictures",
            arguments->inputs);
  add_pairs(command, "--output", "NAME=FILE",
            "Any named value to write (default: a summary); with a folder, {} is a picture's name",
            arguments->outputs);
  add_picture_options(command, arguments->pictures);
  command.add_flag("--profile", arguments->profile, "Print the time and speed of each node");
  command.add_option("--trace", arguments->trace_file, "Write those times as a Chrome trace")
      ->type_name("FILE");
  add_execution_options(command, arguments->execution);
  command.callback([arguments] { run_command(*arguments); });
}

void add_inspect(CLI::App& app) {
  const auto arguments = std::make_shared<InspectArguments>();
  CLI::App& command = *app.add_subcommand("inspect", "Show a model and how it would run");
  add_model_options(command, arguments->model);
  add_pairs(command, "--shape", "NAME=SIZES", "An input's shape (default: 1 for unknown sizes)",
            arguments->shapes);
  add_device_option(command, arguments->device);
  command.add_flag("--nodes", arguments->nodes, "List the nodes, and why rewrites refused");
  command.add_flag("--graphviz", arguments->graphviz, "Print only a drawing, for dot");
  command.callback([arguments] { inspect_command(*arguments); });
}

void add_convert(CLI::App& app) {
  const auto arguments = std::make_shared<ConvertArguments>();
  CLI::App& command = *app.add_subcommand("convert", "Save a model in ndops's own format");
  add_model_path(command, arguments->model);
  command.add_option("OUT", arguments->output, "The .ndg file to write")->type_name("")->required();
  command.callback([arguments] { convert_command(*arguments); });
}

void add_doctor(CLI::App& app) {
  app.add_subcommand("doctor", "Show what ndops can use on this machine")->callback(doctor_command);
}

int report(int status, const char* message) {
  std::fprintf(stderr, "ndops: %s\n", printable(message, true).c_str());
  if (status == kWrongCall) std::fputs("Run `ndops --help` for the usage.\n", stderr);
  return status;
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Runs tensor ops and models on .npy, PNG and JPEG files.", "ndops");
  app.set_version_flag("--version", fmt::format("ndops {}", version()));
  // With a minimum of 1, a misspelt subcommand would be reported as a missing one.
  app.require_subcommand(0, 1);
  add_ops(app);
  add_op(app);
  add_run(app);
  add_inspect(app);
  add_convert(app);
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
