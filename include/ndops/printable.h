#pragma once

#include <string>
#include <string_view>

#include "ndops/export.h"

namespace ndops {

/// Text from a model or a file, made safe for a terminal or a log: control characters, and bytes
/// that are not UTF-8, are spelt out as \x1b. Errors' messages have been through this already.
NDOPS_API std::string printable(std::string_view text, bool keeps_line_feeds = false);

}  // namespace ndops
