// The C++ library's std::random_device calls arc4random, which would make the libraries need glibc
// 2.36. The linker sends it here instead.

#include <sys/random.h>

#include <cstdint>

// NOLINTNEXTLINE(readability-identifier-naming): the linker sets this name.
extern "C" uint32_t __wrap_arc4random() {
  uint32_t value = 0;
  // It fails only on kernels before 3.17, and std::random_device may then be deterministic.
  return getentropy(&value, sizeof value) == 0 ? value : 0;
}
