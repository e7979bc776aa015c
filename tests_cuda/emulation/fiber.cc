#include "fiber.h"

namespace ndops::emulation {

#ifdef __x86_64__

// swapcontext makes a system call each time, and a kernel switches at every vote of every thread.
// Only the registers that a callee must preserve need saving.
extern "C" void ndops_switch_stacks(void** suspended, void* resumed);
asm(R"(
  .pushsection .text
  .globl ndops_switch_stacks
  .hidden ndops_switch_stacks
  .type ndops_switch_stacks, @function
ndops_switch_stacks:
  .irp name, rbp, rbx, r12, r13, r14, r15
  push %\name
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp name, r15, r14, r13, r12, rbx, rbp
  pop %\name
  .endr
  ret
  .popsection
)");

void Fiber::prepare(std::byte* stack, size_t bytes, void (*entry)()) {
  constexpr int kSavedRegisters = 6;
  // The null return address ends backtraces, and aligns the stack as a call would have.
  auto* top = reinterpret_cast<void**>(stack + bytes);
  top[-1] = nullptr;
  top[-2] = reinterpret_cast<void*>(entry);
  stack_pointer_ = static_cast<void*>(top - 2 - kSavedRegisters);
}

void Fiber::switch_to(Fiber& next) {
  ndops_switch_stacks(&stack_pointer_, next.stack_pointer_);
}

#else

void Fiber::prepare(std::byte* stack, size_t bytes, void (*entry)()) {
  getcontext(&context_);
  context_.uc_stack.ss_sp = stack;
  context_.uc_stack.ss_size = bytes;
  context_.uc_link = nullptr;
  makecontext(&context_, entry, 0);
}

void Fiber::switch_to(Fiber& next) {
  swapcontext(&context_, &next.context_);
}

#endif

}  // namespace ndops::emulation
