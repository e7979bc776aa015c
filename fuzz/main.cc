// libFuzzer's way into the target that NDOPS_FUZZ_TARGET names. ./dev fuzz runs each.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "tests_cpu/hostile/targets.h"

namespace {

const ndops::test::FuzzTarget& chosen_target() {
  const char* name = std::getenv("NDOPS_FUZZ_TARGET");
  for (const auto& target : ndops::test::fuzz_targets()) {
    if (name != nullptr && target.name == name) return target;
  }
  throw std::invalid_argument("NDOPS_FUZZ_TARGET names none of tests_cpu/hostile/targets.cc");
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const ndops::test::FuzzTarget& target = chosen_target();
  target.feed({reinterpret_cast<const char*>(data), size});
  return 0;
}
