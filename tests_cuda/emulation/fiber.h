#pragma once

#include <cstddef>

#ifndef __x86_64__
#include <ucontext.h>
#endif

namespace ndops::emulation {

/// A suspended flow of control.
class Fiber {
 public:
  /// Makes the next switch to this fiber call `entry`, which must not return.
  void prepare(std::byte* stack, size_t bytes, void (*entry)());
  /// Suspends the running code into this fiber and resumes `next`.
  void switch_to(Fiber& next);

 private:
#ifdef __x86_64__
  void* stack_pointer_ = nullptr;
#else
  ucontext_t context_{};
#endif
};

}  // namespace ndops::emulation
