#include <hwy/targets.h>

#include "ndops/runtime.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {

Device tested_device() {
  return {};
}

void for_each_configuration(FunctionRef<void(const LaunchContext&)> body) {
  struct RestoreTargets {
    ~RestoreTargets() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const int threads : {1, 3}) {
      SCOPED_TRACE(fmt::format("{} on {} threads", simd_target(), threads));
      body({.threads = threads});
    }
  }
}

}  // namespace ndops::test
