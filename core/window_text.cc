// XLA's text forms of windows and paddings.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "ndops/padding.h"
#include "ndops/window.h"

namespace ndops {
namespace {

/// One `name=...` of a window's text. An axis has one number in it, or two joined by '_'.
struct Field {
  std::string_view name;
  Shape (*get)(const WindowDimension&);
  void (*set)(WindowDimension&, const Shape&);
};

template <int64_t WindowDimension::*... Members>
constexpr Field number_field(std::string_view name) {
  return {name, [](const WindowDimension& dimension) { return Shape{dimension.*Members...}; },
          [](WindowDimension& dimension, const Shape& numbers) {
            int i = 0;
            ((dimension.*Members = numbers[i++]), ...);
          }};
}

constexpr std::array kFields{
    number_field<&WindowDimension::size>("size"),
    number_field<&WindowDimension::stride>("stride"),
    number_field<&WindowDimension::padding_low, &WindowDimension::padding_high>("pad"),
    number_field<&WindowDimension::base_dilation>("lhs_dilate"),
    number_field<&WindowDimension::window_dilation>("rhs_dilate"),
    Field{"rhs_reversal",
          [](const WindowDimension& dimension) { return Shape{dimension.reversed ? 1 : 0}; },
          [](WindowDimension& dimension, const Shape& numbers) {
            REQUIRE_TRUE(numbers[0] == 0 || numbers[0] == 1, "rhs_reversal takes 0 or 1, got {}",
                         numbers[0]);
            dimension.reversed = numbers[0] == 1;
          }}};

const Field& find_field(std::string_view name) {
  std::vector<std::string> names;
  for (const Field& field : kFields) {
    if (field.name == name) return field;
    names.emplace_back(field.name);
  }
  fail(ErrorCode::invalid_argument, "'{}' is not a field of a window; expected {}", name,
       list_in_words(names, "or"));
}

/// "1_2x3_4" as {{1, 2}, {3, 4}}.
std::vector<Shape> parse_axes(std::string_view text) {
  std::vector<Shape> axes;
  for (const std::string_view axis : split(text, 'x')) {
    axes.emplace_back();
    for (const std::string_view word : split(axis, '_')) {
      const auto number = parse_number<int64_t>(word);
      if (!number) {
        fail(ErrorCode::invalid_argument, "'{}' in '{}' is not a 64-bit integer", word, text);
      }
      axes.back().push_back(*number);
    }
  }
  return axes;
}

std::string format_axes(const std::vector<Shape>& axes) {
  std::string text;
  for (const Shape& axis : axes) {
    text += fmt::format("{}{}", text.empty() ? "" : "x", fmt::join(axis, "_"));
  }
  return text;
}

std::string format_window(std::span<const WindowDimension> dimensions) {
  std::string text;
  for (const Field& field : kFields) {
    std::vector<Shape> axes;
    for (const WindowDimension& dimension : dimensions) axes.push_back(field.get(dimension));
    const bool is_size = &field == kFields.data();
    const auto shows = [&](const Shape& axis) { return is_size || axis != field.get({}); };
    if (std::any_of(axes.begin(), axes.end(), shows)) {
      text += fmt::format("{}{}={}", is_size ? "" : " ", field.name, format_axes(axes));
    }
  }
  return text;
}

}  // namespace

Window Window::parse(std::string_view text) {
  // HLO dumps put braces around a window.
  std::string words(trim(text));
  if (words.starts_with('{') && words.ends_with('}')) words = words.substr(1, words.size() - 2);
  std::replace_if(
      words.begin(), words.end(), [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, ' ');

  std::vector<WindowDimension> dimensions;
  std::vector<std::string_view> seen;
  for (const std::string_view word : split(words, ' ')) {
    if (word.empty()) continue;
    const auto sides = split(word, '=');
    REQUIRE_TRUE(sides.size() == 2 && !sides[1].empty(),
                 "'{}' is not of the form field=values, as in size=3x3", word);
    const Field& field = find_field(sides[0]);
    REQUIRE_TRUE(std::count(seen.begin(), seen.end(), field.name) == 0, "the window gives {} twice",
                 field.name);
    const std::vector<Shape> axes = parse_axes(sides[1]);
    if (seen.empty()) dimensions.resize(axes.size());
    seen.push_back(field.name);
    REQUIRE_TRUE(axes.size() == dimensions.size(),
                 "the window's {} has {} dimensions, but its {} has {}", seen[0], dimensions.size(),
                 field.name, axes.size());
    const int numbers = field.get({}).size();
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      REQUIRE_TRUE(axes[axis].size() == numbers, "{} takes {} for each dimension, got '{}'",
                   field.name, numbers == 1 ? "one number" : "low_high", sides[1]);
      field.set(dimensions[axis], axes[axis]);
    }
  }
  REQUIRE_TRUE(seen.empty() || std::count(seen.begin(), seen.end(), "size") == 1,
               "the window '{}' has no size", text);
  return Window(std::move(dimensions));
}

std::string to_string(const Window& window) {
  return format_window(window.dimensions());
}

std::string to_string(const WindowDimension& dimension) {
  return format_window({&dimension, 1});
}

Padding Padding::parse(std::string_view text) {
  std::vector<PaddingDimension> dimensions;
  for (const Shape& axis : parse_axes(trim(text))) {
    REQUIRE_TRUE(axis.size() == 2 || axis.size() == 3,
                 "a padding takes low_high or low_high_interior for each dimension, got '{}'",
                 text);
    dimensions.push_back({axis[0], axis[1], axis.size() == 3 ? axis[2] : 0});
  }
  return Padding(std::move(dimensions));
}

std::string to_string(const Padding& padding) {
  std::vector<Shape> axes;
  for (const PaddingDimension& dimension : padding.dimensions()) {
    axes.push_back({dimension.low, dimension.high});
    if (padding.has_interior()) axes.back().push_back(dimension.interior);
  }
  return format_axes(axes);
}

}  // namespace ndops
