#pragma once

#include <string_view>

#include "core/slots/codecs.h"

namespace ndops::codecs {

/// The format that the file's first bytes announce. Anything else is refused, by name if known.
ImageFormat identify_format(std::string_view file);

}  // namespace ndops::codecs
