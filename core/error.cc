#include "ndops/error.h"

#include <fmt/format.h>

#include "ndops/printable.h"

namespace ndops {

void Error::add_place(std::string_view place) {
  message_ = fmt::format("{}: {}", printable(place), message_);
}

void detail::throw_error(ErrorCode code, fmt::string_view format, fmt::format_args args) {
  throw Error(code, printable(fmt::vformat(format, args), true));
}

}  // namespace ndops
