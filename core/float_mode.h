#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace ndops {

/// Sets whether this thread takes subnormal floats for zero, and puts back what was set before.
/// A multiplication that meets one takes over a hundred cycles on many processors.
class SubnormalScope {
 public:
  explicit SubnormalScope(bool flushes) : before_(read() & kFlushBits) {
    set(flushes ? kFlushBits : 0);
  }
  SubnormalScope(const SubnormalScope&) = delete;
  SubnormalScope& operator=(const SubnormalScope&) = delete;
  ~SubnormalScope() { set(before_); }

  static bool is_flushing() { return (read() & kFlushBits) != 0; }

 private:
#if defined(__x86_64__)
  /// Flush to zero, and denormals are zero.
  static constexpr uint64_t kFlushBits = 0x8040;
  static uint64_t read() { return _mm_getcsr(); }
  static void write(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#else
  // Other processors have no such penalty.
  static constexpr uint64_t kFlushBits = 0;
  static uint64_t read() { return 0; }
  static void write(uint64_t /*mode*/) {}
#endif

  static void set(uint64_t bits) {
    const uint64_t mode = read();
    if ((mode & kFlushBits) != bits) write((mode & ~kFlushBits) | bits);
  }

  uint64_t before_;
};

}  // namespace ndops
