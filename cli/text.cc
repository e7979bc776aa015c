#include "cli/text.h"

namespace ndops::cli {
namespace {

bool is_control(char letter) {
  return static_cast<unsigned char>(letter) < ' ' || letter == '\x7F';
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    shown += is_control(letter) ? fmt::format("\\x{:02x}", letter) : std::string(1, letter);
  }
  return shown;
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += is_control(letter) ? fmt::format("\\u{:04x}", letter) : std::string(1, letter);
  }
  return quoted + '"';
}

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Tensor bytes_of(std::string_view text) {
  return Tensor::of(std::vector<uint8_t>(text.begin(), text.end()));
}

}  // namespace ndops::cli
