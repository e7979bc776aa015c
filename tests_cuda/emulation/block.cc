// Each thread is a fiber, which runs until it has to wait. A warp that can go on always does so
// before the others, so threads drift as far apart as the kernel's barriers let them.

#include "block.h"

#include <pthread.h>

#include <array>
#include <atomic>
#include <csignal>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "fiber.h"
#include "memory.h"

namespace ndops::emulation {
namespace {

constexpr int kLanes = 32;
/// Not a power of two, so that the stacks' tops spread over the cache.
constexpr size_t kStackBytes = (96 << 10) + 320;

uint32_t random_bits() {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return state >> 32;
}

struct Thread {
  Fiber fiber;
  /// Null until it starts.
  std::byte* stack = nullptr;
  // What it brought to a meeting of its warp, and what it takes away.
  unsigned mask = 0;
  int source = 0;
  uint64_t value = 0;
  uint64_t result = 0;
};

struct Warp {
  unsigned alive = 0;
  unsigned waiting = 0;
};

class Scheduler {
 public:
  static Scheduler& instance() {
    static auto* const scheduler = new Scheduler;
    return *scheduler;
  }

  Fault run(const std::function<void()>& body) {
    body_ = &body;
    fault_ = {};
    alive_ = static_cast<int>(blockDim.x);
    ready_.clear();
    at_barrier_.clear();
    free_stacks_.clear();
    used_stacks_ = 0;
    const int warp_count = (alive_ + kLanes - 1) / kLanes;
    const Shuffle warp_order(warp_count);
    for (int i = 0; i < warp_count; ++i) {
      const int warp = static_cast<int>(warp_order[i]);
      const int lanes = std::min(alive_ - warp * kLanes, kLanes);
      warps_[warp] = {~0U >> (kLanes - lanes), 0};
      for (int lane = 0; lane < lanes; ++lane) threads_[warp * kLanes + lane].stack = nullptr;
      make_ready(warp, warps_[warp].alive);
    }
    runner_ = pthread_self();
    leave(host_);
    runner_ = pthread_t{};
    return fault_;
  }

  void barrier(int line) {
    if (!at_barrier_.empty() && line != barrier_line_) {
      stop({cudaErrorLaunchFailure, "emulated: a block's threads wait at different barriers"});
    }
    barrier_line_ = line;
    at_barrier_.push_back(current_);
    open_barrier_if_full();
    leave(threads_[current_].fiber);
  }

  uint64_t exchange(unsigned mask, uint64_t value, int source) {
    Thread& self = threads_[current_];
    const unsigned own_bit = 1U << current_ % kLanes;
    if ((mask & own_bit) == 0) {
      stop({cudaErrorLaunchFailure, "emulated: a lane is missing from its own mask"});
    }
    self.mask = mask;
    self.value = value;
    self.source = source;
    warps_[current_ / kLanes].waiting |= own_bit;
    end_meeting_if_full(current_ / kLanes, mask);
    leave(self.fiber);
    return self.result;
  }

  void yield() {
    if (ready_.empty() || random_bits() % 4 != 0) return;
    // Another thread comes to the top, and this one takes its place.
    ready_.push_back(std::exchange(ready_[random_bits() % ready_.size()], current_));
    leave(threads_[current_].fiber);
  }

 private:
  Scheduler() {
    struct sigaction action{};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGILL, SIGTRAP, SIGFPE}) {
      sigaction(signal, &action, &outer_actions_[signal]);
    }
  }

  /// A kernel's crash fails its launch. Any other belongs to whoever had the signal before.
  static void on_signal(int signal, siginfo_t* info, void* context) {
    Scheduler& self = instance();
    if (pthread_equal(self.runner_, pthread_self()) != 0) {
      if (signal == SIGSEGV) {
        self.stop({cudaErrorIllegalAddress, "emulated: a kernel reached outside its memory"});
      }
      if (signal == SIGFPE) {
        self.stop({cudaErrorLaunchFailure, "emulated: a kernel divided by zero"});
      }
      // The compiler's checks of alignment and of array bounds trap.
      self.stop({cudaErrorMisalignedAddress,
                 "emulated: a kernel made a misaligned access or indexed past an array"});
    }
    const struct sigaction& outer = self.outer_actions_[signal];
    if ((outer.sa_flags & SA_SIGINFO) != 0) return outer.sa_sigaction(signal, info, context);
    sigaction(signal, &outer, nullptr);
    raise(signal);
  }

  [[noreturn]] void stop(Fault fault) {
    fault_ = fault;
    discarded_.switch_to(host_);
    __builtin_unreachable();
  }

  void make_ready(int warp, unsigned lanes) {
    const unsigned first = random_bits();
    const unsigned step = random_bits() | 1;
    for (unsigned i = 0; i < kLanes; ++i) {
      const unsigned lane = (first + i * step) % kLanes;
      if ((lanes >> lane & 1) != 0) ready_.push_back(static_cast<int>(warp * kLanes + lane));
    }
  }

  void open_barrier_if_full() {
    if (at_barrier_.empty() || std::ssize(at_barrier_) < alive_) return;
    at_barrier_.clear();
    const unsigned warp_count = (blockDim.x + kLanes - 1) / kLanes;
    const Shuffle order(warp_count);
    for (unsigned i = 0; i < warp_count; ++i) {
      make_ready(static_cast<int>(order[i]), warps_[order[i]].alive);
    }
  }

  /// As on a card, threads that have ended are not waited for, and reading one gives rubbish.
  void end_meeting_if_full(int warp, unsigned mask) {
    const unsigned members = mask & warps_[warp].alive;
    if ((warps_[warp].waiting & members) != members) return;
    Thread* const lanes = &threads_[warp * kLanes];
    const bool is_ballot = lanes[std::countr_zero(members)].source == kBallot;
    uint64_t ballot = 0;
    for (unsigned rest = members; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      if (lanes[lane].mask != mask || (lanes[lane].source == kBallot) != is_ballot) return;
      ballot |= lanes[lane].value << lane;
    }
    for (unsigned rest = members; rest != 0; rest &= rest - 1) {
      Thread& lane = lanes[std::countr_zero(rest)];
      lane.result = is_ballot                           ? ballot
                    : (members >> lane.source & 1) != 0 ? lanes[lane.source].value
                                                        : kPoison;
    }
    warps_[warp].waiting &= ~members;
    make_ready(warp, members);
  }

  Thread& take_next() {
    current_ = ready_.back();
    ready_.pop_back();
    threadIdx = dim3(current_, 0, 0);
    return threads_[current_];
  }

  /// Suspends the running code into `suspended` and goes on with whatever can run.
  void leave(Fiber& suspended) {
    if (ready_.empty()) {
      if (alive_ == 0) stop({});
      stop({cudaErrorLaunchFailure, "emulated: threads wait for each other for ever"});
    }
    Thread& next = take_next();
    if (next.stack == nullptr) {
      if (free_stacks_.empty()) free_stacks_.push_back(&stacks_[used_stacks_++ * kStackBytes]);
      next.stack = free_stacks_.back();
      free_stacks_.pop_back();
      next.fiber.prepare(next.stack, kStackBytes, [] { instance().run_threads(); });
    }
    if (&next.fiber != &suspended) suspended.switch_to(next.fiber);
  }

  /// A thread that ends hands its stack to the next, so a kernel that never waits never switches.
  void run_threads() {
    std::byte* const stack = threads_[current_].stack;
    while (true) {
      (*body_)();
      retire();
      if (ready_.empty() || threads_[ready_.back()].stack != nullptr) break;
      take_next().stack = stack;
    }
    free_stacks_.push_back(stack);
    leave(discarded_);
  }

  void retire() {
    const int warp = current_ / kLanes;
    warps_[warp].alive &= ~(1U << current_ % kLanes);
    --alive_;
    for (unsigned rest = warps_[warp].waiting; rest != 0;
         rest &= (rest - 1) & warps_[warp].waiting) {
      end_meeting_if_full(warp, threads_[warp * kLanes + std::countr_zero(rest)].mask);
    }
    open_barrier_if_full();
  }

  const std::function<void()>* body_ = nullptr;
  std::array<Thread, kMaxBlockThreads> threads_;
  std::array<Warp, kMaxBlockThreads / kLanes> warps_;
  /// The last runs next.
  std::vector<int> ready_;
  std::vector<int> at_barrier_;
  int barrier_line_ = 0;
  int current_ = 0;
  int alive_ = 0;

  std::unique_ptr<std::byte[]> stacks_ =
      std::make_unique_for_overwrite<std::byte[]>(kMaxBlockThreads * kStackBytes);
  std::vector<std::byte*> free_stacks_;
  size_t used_stacks_ = 0;
  Fiber host_;
  Fiber discarded_;

  Fault fault_;
  std::atomic<pthread_t> runner_{};
  std::array<struct sigaction, NSIG> outer_actions_{};
};

}  // namespace

Shuffle::Shuffle(uint64_t count)
    : count_(count), first_(random_bits() % count), step_(random_bits() % count) {
  while (std::gcd(step_, count_) != 1) ++step_;
}

Fault run_block(const std::function<void()>& thread) {
  return Scheduler::instance().run(thread);
}

void wait_at_barrier(int line) {
  Scheduler::instance().barrier(line);
}

uint64_t exchange_in_warp(unsigned mask, uint64_t value, int source) {
  return Scheduler::instance().exchange(mask, value, source);
}

void maybe_yield() {
  Scheduler::instance().yield();
}

}  // namespace ndops::emulation
