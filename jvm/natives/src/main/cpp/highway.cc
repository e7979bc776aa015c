// Debian has no static Highway. The kernels need only these two functions of its shared library.

#include <hwy/targets.h>

namespace hwy {

/// Each target needs every feature that Highway's HWY_TARGET_STR lets the compiler use for it. The
/// compiler's own test also asks whether the system saves the wider registers.
int64_t SupportedTargets() {  // NOLINT(readability-identifier-naming)
  int64_t targets = HWY_STATIC_TARGET;
#ifdef __x86_64__
  __builtin_cpu_init();
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                        __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul") &&
                        __builtin_cpu_supports("f16c");
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (has_avx2) targets |= HWY_AVX2;
  if (has_avx2 && has_avx512) targets |= HWY_AVX3;
#endif
  return targets;
}

ChosenTarget& GetChosenTarget() {  // NOLINT(readability-identifier-naming)
  static ChosenTarget chosen;
  return chosen;
}

}  // namespace hwy
