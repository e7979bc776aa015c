#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "ndops/export.h"

namespace ndops {

/// Why a call failed. The values are those of the C API's statuses.
enum class ErrorCode : uint8_t {
  invalid_argument = 1,   ///< A wrong shape, dtype, attribute or value, or malformed data.
  unsupported = 2,        ///< Well-formed, but beyond this build or device.
  out_of_memory = 3,      ///< The memory budget or the system refused an allocation.
  io = 4,                 ///< A file could not be read or written.
  internal = 5,           ///< A fault in ndops or in a custom op's declaration.
  cancelled = 6,          ///< The run's Cancellation was cancelled.
  deadline_exceeded = 7,  ///< The deadline of the run's Cancellation passed.
  limit_exceeded = 8,     ///< The input asks for more than a Limit allows.
};

/// The one exception that ndops throws.
class NDOPS_API Error : public std::exception {
 public:
  Error(ErrorCode code, std::string message) : code_(code), message_(std::move(message)) {}

  ErrorCode code() const noexcept { return code_; }
  const char* what() const noexcept override { return message_.c_str(); }

  /// Says where the error arose: puts "place: " (an op, a file) before the message.
  void add_place(std::string_view place);

 private:
  ErrorCode code_;
  std::string message_;
};

namespace detail {

[[noreturn]] NDOPS_API void throw_error(ErrorCode code, fmt::string_view format,
                                        fmt::format_args args);

/// Lets fmt print any type that has a to_string().
template <class T>
struct ToStringFormatter {
  constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
  auto format(const T& value, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{}", to_string(value));
  }
};

}  // namespace detail

/// Throws an Error with a formatted message.
template <class... Args>
[[noreturn, gnu::cold]] void fail(ErrorCode code, fmt::format_string<Args...> format,
                                  Args&&... args) {
  detail::throw_error(code, format, fmt::make_format_args(args...));
}

}  // namespace ndops

/// Refuses the call unless `condition` holds. The message is formatted only on failure.
#define REQUIRE_TRUE(condition, ...) \
  ((condition) ? void() : ::ndops::fail(::ndops::ErrorCode::invalid_argument, __VA_ARGS__))
