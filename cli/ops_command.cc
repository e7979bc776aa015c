#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "cli/commands.h"
#include "cli/text.h"
#include "ndops/op_def.h"

namespace ndops::cli {
namespace {

using Strings = std::vector<std::string>;

/// In the order of their enums.
constexpr std::array kArityNames{"required", "optional", "variadic"};
constexpr std::array kLayoutNames{"any", "nhw", "hwc", "nhwc", "encoded"};

template <class Items, class Function>
Strings each(const Items& items, const Function& to_text) {
  Strings texts;
  texts.reserve(items.size());
  for (const auto& item : items) texts.emplace_back(to_text(item));
  return texts;
}

Strings device_names(const OpDef& op) {
  Strings names;
  for (int k = 0; k < kDeviceTypeCount; ++k) {
    const auto type = static_cast<DeviceType>(k);
    if (op.runs_on(type)) names.emplace_back(to_string(type));
  }
  return names;
}

Strings dtype_names(DTypeSet dtypes) {
  Strings names;
  for (int k = 0; k < kDTypeCount; ++k) {
    const auto dtype = static_cast<DType>(k);
    if (dtypes.contains(dtype)) names.emplace_back(to_string(dtype));
  }
  return names;
}

// As JSON.

template <class Items, class Function>
std::string json_array(const Items& items, const Function& to_json) {
  return fmt::format("[{}]", fmt::join(each(items, to_json), ", "));
}

/// Booleans and finite numbers as JSON has them, and the rest in the text form that --attr takes.
std::string json_value(const AttrValue& value) {
  const auto* number = std::get_if<double>(&value);
  const bool native = type_of(value) == AttrType::boolean || type_of(value) == AttrType::integer ||
                      (number != nullptr && std::isfinite(*number));
  return native ? to_string(value) : json_string(to_string(value));
}

std::string json_port(const PortDef& port) {
  return fmt::format(R"({{"name": {}, "doc": {}, "arity": "{}", "layout": "{}", "dtypes": {}}})",
                     json_string(port.name), json_string(port.doc),
                     kArityNames.at(static_cast<int>(port.arity)),
                     kLayoutNames.at(static_cast<int>(port.layout)),
                     json_array(dtype_names(port.dtypes), json_string));
}

std::string json_attribute(const AttrDef& attribute) {
  return fmt::format(R"({{"name": {}, "doc": {}, "type": "{}", "default": {}, "choices": {}}})",
                     json_string(attribute.name), json_string(attribute.doc),
                     to_string(attribute.type),
                     attribute.default_value ? json_value(*attribute.default_value) : "null",
                     json_array(attribute.choices, json_value));
}

std::string json_op(const OpDef* op) {
  return fmt::format(R"({{"name": {}, "aliases": {}, "devices": {}, "family": {}, "doc": {}, )"
                     R"("inputs": {}, "attributes": {}, "outputs": {}}})",
                     json_string(op->name), json_array(op->aliases, json_string),
                     json_array(device_names(*op), json_string), json_string(op->family),
                     json_string(op->doc), json_array(op->inputs, json_port),
                     json_array(op->attributes, json_attribute),
                     json_array(op->outputs, json_port));
}

// As text.

/// `text` broken between words into indented lines that fit a terminal.
std::string wrapped(std::string_view text, size_t indent) {
  constexpr size_t kColumns = 100;
  const size_t room = kColumns - indent;
  std::string lines;
  while (!text.empty()) {
    size_t end = std::min(text.find('\n'), text.size());
    if (end > room) end = std::min(end, text.rfind(' ', room));
    lines += fmt::format("{:{}}{}\n", "", end > 0 ? indent : 0, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string entry(std::string_view name, std::string_view type, std::string_view doc) {
  return wrapped(fmt::format("{}: {}", name, type), 2) + wrapped(doc, 6);
}

std::string describe_port(const PortDef& port) {
  std::string type = port.dtypes == kAllDTypes ? "any dtype" : to_string(port.dtypes);
  if (!port.same_dtype_as.empty()) type = "the dtype of " + port.same_dtype_as;
  if (port.arity == Arity::optional) type += " (optional)";
  if (port.arity == Arity::variadic) type += " (one or more)";
  return entry(port.name, type, port.doc);
}

std::string describe_attribute(const AttrDef& attribute) {
  const Strings choices =
      each(attribute.choices, [](const AttrValue& choice) { return to_string(choice); });
  std::string type = choices.empty() ? std::string(to_string(attribute.type))
                                     : fmt::to_string(fmt::join(choices, " | "));
  if (attribute.default_value) {
    const std::string value = to_string(*attribute.default_value);
    type += fmt::format(" (default: {})", value.empty() ? "empty" : value);
  } else {
    type += " (required)";
  }
  return entry(attribute.name, type, attribute.doc);
}

void print_section(std::string_view title, const Strings& entries) {
  if (!entries.empty()) fmt::print("\n{}\n{}", title, fmt::join(entries, ""));
}

void print_description(const OpDef& op) {
  fmt::print("{}\n{}", op.name, wrapped(op.doc, 2));
  print_section("Inputs", each(op.inputs, describe_port));
  print_section("Attributes", each(op.attributes, describe_attribute));
  print_section("Outputs", each(op.outputs, describe_port));
  fmt::print("\nDevices: {}\n", fmt::join(device_names(op), ", "));
  if (!op.aliases.empty()) fmt::print("Aliases: {}\n", fmt::join(op.aliases, ", "));
}

std::string_view first_sentence(std::string_view doc) {
  const size_t stop = std::min(doc.find(". "), doc.find(".\n"));
  return stop == std::string_view::npos ? doc : doc.substr(0, stop + 1);
}

void print_list(std::vector<const OpDef*> ops) {
  std::ranges::sort(ops, {}, [](const OpDef* op) { return std::tie(op->family, op->name); });
  size_t width = 0;
  for (const OpDef* op : ops) width = std::max(width, op->name.size());
  for (const OpDef* previous = nullptr; const OpDef* op : ops) {
    if (previous == nullptr || previous->family != op->family) fmt::print("{}\n", op->family);
    fmt::print("  {:{}}  {}\n", op->name, width, first_sentence(op->doc));
    previous = op;
  }
}

}  // namespace

void ops_command(const OpsArguments& arguments) {
  const std::vector<const OpDef*> ops =
      arguments.name ? std::vector{&find_op(*arguments.name)} : all_ops();
  if (arguments.json) {
    fmt::print("[\n{}\n]\n", fmt::join(each(ops, json_op), ",\n"));
  } else if (arguments.name) {
    print_description(*ops.front());
  } else {
    print_list(ops);
  }
}

}  // namespace ndops::cli
