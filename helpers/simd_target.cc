#include <hwy/targets.h>

#include "ndops/runtime.h"

namespace ndops {

std::string_view simd_target() {
  // Highway gives better targets lower bits.
  const int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  const int64_t best = usable & -usable;
  if (best == HWY_AVX3) return "AVX-512";
  return best == HWY_SCALAR || best == HWY_EMU128 ? "baseline" : hwy::TargetName(best);
}

}  // namespace ndops
