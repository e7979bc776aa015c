#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ndops {

std::string_view trim(std::string_view text);

/// The pieces between separators; none for an empty text.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The number that the whole of `text` spells, in any locale.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, status] = std::from_chars(text.begin(), text.end(), value);
  if (status != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

/// "a, b or c", with `conjunction` before the last.
std::string list_in_words(std::span<const std::string> words, std::string_view conjunction);

/// "; did you mean 'x'?" for the candidate nearest to `name`, or "" when none is near.
std::string suggest_nearest(std::string_view name, std::span<const std::string> candidates);

}  // namespace ndops
