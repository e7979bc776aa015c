#include "cli/text.h"

namespace ndops::cli {

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : printable(text, true)) {
    if (letter == '"' || letter == '\\' || letter == '\n') quoted += '\\';
    quoted += letter == '\n' ? 'n' : letter;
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
