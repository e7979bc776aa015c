#include "ndops/printable.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstdint>

namespace ndops {
namespace {

/// The bytes of the character that starts `text`; 0 if it is a control character or not UTF-8.
size_t printable_length(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  const size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  // Below these, a shorter form exists or, with two bytes, the C1 controls lie.
  constexpr std::array<uint32_t, 3> kLeast{0xA0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= kLeast[length - 2] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

}  // namespace

std::string printable(std::string_view text, bool keeps_line_feeds) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const size_t length = keeps_line_feeds && text[0] == '\n' ? 1 : printable_length(text);
    if (length == 0) shown += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    shown += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return shown;
}

}  // namespace ndops
