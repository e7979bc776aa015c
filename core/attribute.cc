// Attribute values: their text forms and the conversions between their types.

#include <fmt/format.h>

#include "core/attribute_set.h"
#include "core/text.h"

namespace ndops {
namespace {

template <class Number>
Number parse_scalar(std::string_view text) {
  const auto number = parse_number<Number>(trim(text));
  if (!number) {
    fail(ErrorCode::invalid_argument, "expected {}, got '{}'",
         std::is_integral_v<Number> ? "a 64-bit integer" : "a number", text);
  }
  return *number;
}

template <class Number>
std::vector<Number> parse_list(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = trim(text.substr(1, text.size() - 2));
  std::vector<Number> numbers;
  for (const std::string_view word : split(text, ','))
    numbers.push_back(parse_scalar<Number>(word));
  return numbers;
}

bool parse_bool(std::string_view text) {
  if (text == "true" || text == "True" || text == "1") return true;
  REQUIRE_TRUE(text == "false" || text == "False" || text == "0",
               "expected true or false, got '{}'", text);
  return false;
}

AttrValue parse_attribute(std::string_view text, AttrType type) {
  switch (type) {
    case AttrType::boolean:
      return parse_bool(trim(text));
    case AttrType::integer:
      return parse_scalar<int64_t>(text);
    case AttrType::floating:
      return parse_scalar<double>(text);
    case AttrType::int_list:
      return parse_list<int64_t>(trim(text));
    case AttrType::float_list:
      return parse_list<double>(trim(text));
    case AttrType::dtype:
      return parse_dtype(trim(text));
    case AttrType::window:
      return Window::parse(text);
    case AttrType::padding:
      return Padding::parse(text);
    case AttrType::string:
      break;
  }
  return std::string(text);
}

}  // namespace

std::string_view to_string(AttrType type) {
  constexpr std::array<std::string_view, std::variant_size_v<AttrValue>> kNames{
      "bool", "int", "float", "string", "int list", "float list", "dtype", "window", "padding"};
  return kNames.at(static_cast<size_t>(type));
}

std::string to_string(const AttrValue& value) {
  return std::visit(
      []<class T>(const T& held) {
        if constexpr (std::is_same_v<T, IntList> || std::is_same_v<T, FloatList>) {
          return fmt::format("{}", fmt::join(held, ","));
        } else {
          return fmt::format("{}", held);
        }
      },
      value);
}

AttrValue convert_attribute(const AttrValue& value, AttrType type) {
  if (type_of(value) == type) return value;
  if (const auto* text = std::get_if<std::string>(&value)) return parse_attribute(*text, type);
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    if (type == AttrType::floating) return static_cast<double>(*integer);
    if (type == AttrType::int_list) return IntList{*integer};
    if (type == AttrType::float_list) return FloatList{static_cast<double>(*integer)};
  }
  if (type == AttrType::float_list) {
    if (const auto* number = std::get_if<double>(&value)) return FloatList{*number};
    if (const auto* list = std::get_if<IntList>(&value)) {
      return FloatList(list->begin(), list->end());
    }
  }
  fail(ErrorCode::invalid_argument, "expected the type {}, got the {} '{}'", to_string(type),
       to_string(type_of(value)), to_string(value));
}

}  // namespace ndops
