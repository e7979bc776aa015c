#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ndops/printable.h"
#include "ndops/tensor.h"

namespace ndops::cli {

/// In quotes, with JSON's escapes.
std::string json_string(std::string_view text);
/// "1 node", "2 nodes".
std::string counted(int64_t count, std::string_view noun);
/// As the content of a file.
Tensor bytes_of(std::string_view text);

}  // namespace ndops::cli
