#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ndops::npy {

/// Nothing unless `text` is well-formed UTF-8.
std::optional<std::u32string> to_utf32(std::string_view text);

/// Nothing if `text` holds a surrogate or a value beyond Unicode.
std::optional<std::string> to_utf8(std::u32string_view text);

}  // namespace ndops::npy
