#pragma once

#include <string_view>

namespace ndops::importer {

/// Refuses a file that no reader recognised: says what it is instead, and how to convert it.
[[noreturn]] void refuse_foreign_file(std::string_view file);

}  // namespace ndops::importer
