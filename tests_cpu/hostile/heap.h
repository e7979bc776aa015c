#pragma once

#include <atomic>
#include <cstdint>

namespace ndops::test {

/// How often the program's own code has used `new`. The linker leads those calls, and malloc's,
/// through failed_allocations_test.cc, which works under sanitizers too.
inline std::atomic<int64_t> uses_of_new{0};

}  // namespace ndops::test
