#pragma once

#include <array>
#include <csetjmp>
#include <cstdio>

#include "ndops/error.h"

namespace ndops::codecs {

/// Turns the errors of libjpeg and libpng into exceptions. Their error callbacks must not return,
/// and an exception must not cross their C frames, so the callback jumps back here first.
class ErrorTrap {
 public:
  /// Runs `calls` into the library. A jump skips destructors, so `calls` and the callbacks that it
  /// reaches must have no local that needs one.
  template <class Calls>
  void run(const Calls& calls) {
    if (setjmp(return_point_) != 0) fail(code_, "{}", message_.data());
    calls();
  }

  /// For callbacks: leaves the run() in progress, which throws.
  [[noreturn]] void spring(ErrorCode code, const char* problem, const char* detail = "") {
    code_ = code;
    std::snprintf(message_.data(), message_.size(), "%s%s%s", problem, *detail != '\0' ? ": " : "",
                  detail);
    std::longjmp(return_point_, 1);
  }

 private:
  std::jmp_buf return_point_{};
  ErrorCode code_ = ErrorCode::internal;
  std::array<char, 320> message_{};
};

}  // namespace ndops::codecs
