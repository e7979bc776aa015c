#include "formats/npy/unicode.h"

#include <bit>
#include <cstdint>

namespace ndops::npy {
namespace {

bool is_character(char32_t code) {
  return code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF);
}

/// How many bytes of six bits each follow the first in UTF-8.
int continuation_count(char32_t code) {
  return int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
}

}  // namespace

std::optional<std::u32string> to_utf32(std::string_view text) {
  std::u32string result;
  for (size_t at = 0; at < text.size();) {
    const auto first = static_cast<uint8_t>(text[at++]);
    const int leading_ones = std::countl_one(first);
    if (leading_ones == 1 || leading_ones > 4) return std::nullopt;
    const int continuations = leading_ones == 0 ? 0 : leading_ones - 1;
    char32_t code = first & (0x7F >> leading_ones);
    for (int k = 0; k < continuations; ++k, ++at) {
      if (at == text.size() || (text[at] & 0xC0) != 0x80) return std::nullopt;
      code = code << 6 | (text[at] & 0x3F);
    }
    if (!is_character(code) || continuation_count(code) != continuations) return std::nullopt;
    result += code;
  }
  return result;
}

std::optional<std::string> to_utf8(std::u32string_view text) {
  std::string result;
  for (const char32_t code : text) {
    if (!is_character(code)) return std::nullopt;
    const int continuations = continuation_count(code);
    const char32_t leading_ones = continuations == 0 ? 0 : 0xFF80 >> continuations;
    result += static_cast<char>(leading_ones | code >> (6 * continuations));
    for (int k = continuations - 1; k >= 0; --k) {
      result += static_cast<char>(0x80 | (code >> (6 * k) & 0x3F));
    }
  }
  return result;
}

}  // namespace ndops::npy
