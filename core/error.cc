#include "ndops/error.h"

#include <fmt/format.h>

namespace ndops {

void Error::add_place(std::string_view place) {
  message_ = fmt::format("{}: {}", place, message_);
}

void detail::throw_error(ErrorCode code, fmt::string_view format, fmt::format_args args) {
  throw Error(code, fmt::vformat(format, args));
}

}  // namespace ndops
