// The one thread pool, behind LaunchContext::parallel_tasks.
//
// A caller offers its job to idle workers, works on it itself, and then takes back the offers that
// nobody picked up. So it never waits for a worker to wake, concurrent callers share the workers
// without a queue, and a nested call that finds none idle simply runs inline.

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

#include "core/float_mode.h"
#include "core/integer_math.h"
#include "core/threads_scope.h"
#include "ndops/launch_context.h"
#include "ndops/runtime.h"

namespace ndops {
namespace {

using namespace std::chrono_literals;
using TaskBody = FunctionRef<void(int64_t, int)>;

constexpr size_t kCacheLineBytes = 64;

/// Long enough to bridge the gap between two ops, where waking a sleeper costs tens of
/// microseconds, and short enough that an idle service burns no quota.
constexpr auto kSpinTime = 200us;

void relax_cpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Polls for up to kSpinTime, and says whether `ready` came true.
template <class Predicate>
bool spin_until(const Predicate& ready) {
  if (ready()) return true;
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int i = 0; i < 128; ++i) {
      relax_cpu();
      if (ready()) return true;
    }
    // The thread that we wait for may be waiting for this core.
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

/// One parallel_tasks call. Each participant starts on its own contiguous share of the tasks, so
/// that successive calls over the same data find it in the same cache, and then helps the others.
class Job {
 public:
  Job(int64_t count, int participants, TaskBody body) : body_(body), participants_(participants) {
    const int64_t each = count / participants;
    const int64_t spare = count % participants;
    for (int i = 0; i < participants; ++i) {
      shares_[i].next = i * each + std::min<int64_t>(i, spare);
      shares_[i].end = shares_[i].next + each + (i < spare ? 1 : 0);
    }
  }

  void work_as_caller() { work(0); }

  /// The job may be gone as soon as this returns.
  void work_as_helper(std::atomic<void*>& mailbox) {
    const SubnormalScope as_the_caller(flushes_subnormals_);
    work(joined_.fetch_add(1, std::memory_order_relaxed));
    // Become idle first, so that the caller's next job finds this worker free.
    mailbox.store(nullptr, std::memory_order_release);
    helpers_done_.fetch_add(1, std::memory_order_release);
  }

  void finish(int helpers) {
    const auto done = [&] { return helpers_done_.load(std::memory_order_acquire) == helpers; };
    if (!spin_until(done)) {
      while (!done()) std::this_thread::sleep_for(20us);
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct alignas(kCacheLineBytes) Share {
    int64_t next;  // Through atomic_ref, so that unused shares need no construction.
    int64_t end;
  };

  void work(int participant) {
    try {
      for (int i = 0; i < participants_; ++i) {
        Share& share = shares_[(participant + i) % participants_];
        while (!failed_.load(std::memory_order_relaxed)) {
          const int64_t task = std::atomic_ref(share.next).fetch_add(1, std::memory_order_relaxed);
          if (task >= share.end) break;
          body_(task, participant);
        }
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  TaskBody body_;
  int participants_;
  bool flushes_subnormals_ = SubnormalScope::is_flushing();
  std::atomic<int> joined_{1};
  std::atomic<int> helpers_done_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
  std::array<Share, kMaxThreads> shares_;
};

class alignas(kCacheLineBytes) Worker {
 public:
  /// Fails unless the worker is idle.
  bool offer(Job& job) {
    void* idle = nullptr;
    if (!mailbox_.compare_exchange_strong(idle, &job)) return false;
    if (asleep_.load() != 0 && asleep_.exchange(0) != 0) asleep_.notify_one();
    return true;
  }

  /// Fails if the worker has taken the job.
  bool retract(Job& job) {
    void* offered = &job;
    return mailbox_.compare_exchange_strong(offered, nullptr);
  }

  [[noreturn]] void serve() {
    pthread_setname_np(pthread_self(), "ndops-worker");
    for (;;) {
      if (!spin_until([&] { return mailbox_.load(std::memory_order_relaxed) != nullptr; })) {
        asleep_.store(1);
        if (mailbox_.load() == nullptr) asleep_.wait(1);
        asleep_.store(0);
      }
      void* job = mailbox_.load();
      if (job != nullptr && mailbox_.compare_exchange_strong(job, this)) {
        static_cast<Job*>(job)->work_as_helper(mailbox_);
      }
    }
  }

 private:
  /// Null when idle, a Job when one is on offer, and `this` when busy.
  std::atomic<void*> mailbox_{nullptr};
  std::atomic<int> asleep_{0};
};

class ThreadPool {
 public:
  /// Never destroyed, as its threads never end.
  static ThreadPool& instance() {
    static auto* const pool = new ThreadPool;
    return *pool;
  }

  void run(int64_t count, int participants, TaskBody body) {
    const int machine_workers = default_thread_count() - 1;
    int workers = start_workers(participants - 1);
    Job job(count, participants, body);
    std::array<Worker*, kMaxThreads> offered;
    int offers = 0;
    for (int i = 0; i < workers && offers < participants - 1; ++i) {
      if (workers_[i].offer(job)) offered[offers++] = &workers_[i];
      // Concurrent callers that each take a few threads may fill the machine between them.
      if (i + 1 == workers && offers < participants - 1 && workers < machine_workers) {
        workers = start_workers(workers + 1);
      }
    }
    job.work_as_caller();
    int helpers = 0;
    for (int i = 0; i < offers; ++i) helpers += offered[i]->retract(job) ? 0 : 1;
    job.finish(helpers);
  }

 private:
  /// Returns how many run. Where the system refuses a thread, fewer do the work.
  int start_workers(int wanted) {
    if (const int running = running_.load(); running >= wanted) return running;
    const std::lock_guard lock(start_mutex_);
    // Threads inherit the mask: signals meant for the host application must not land on ours.
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    while (running_.load() < wanted && try_start(workers_[running_.load()])) ++running_;
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    return running_.load();
  }

  static bool try_start(Worker& worker) {
    try {
      std::thread([&worker] { worker.serve(); }).detach();
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  std::array<Worker, kMaxThreads> workers_;
  std::atomic<int> running_{0};
  std::mutex start_mutex_;
};

}  // namespace

int& ThreadsScope::limit() {
  thread_local int threads = 0;
  return threads;
}

int LaunchContext::thread_count() const {
  REQUIRE_TRUE(threads >= 0, "the thread count must not be negative, got {}", threads);
  const int limit = threads == 0 ? ThreadsScope::limit() : threads;
  return limit == 0 ? default_thread_count() : std::min(limit, kMaxThreads);
}

void LaunchContext::parallel_tasks(int64_t count, TaskBody body) const {
  const auto participants = static_cast<int>(std::min<int64_t>(count, thread_count()));
  if (participants > 1) {
    ThreadPool::instance().run(count, participants, body);
    return;
  }
  for (int64_t task = 0; task < count; ++task) body(task, 0);
}

void LaunchContext::parallel_for(int64_t count, int64_t grain,
                                 FunctionRef<void(int64_t, int64_t)> body) const {
  // A few ranges a thread let the quick ones make up for one that is slow or late.
  constexpr int kRangesPerThread = 8;
  if (count <= 0) return;
  const int available = count / 2 < grain ? 1 : thread_count();
  if (available == 1) {
    body(0, count);
    return;
  }
  const int64_t ranges =
      std::min<int64_t>(count / std::max<int64_t>(grain, 1), available * kRangesPerThread);
  const int64_t length = ceil_divide(count, ranges);
  parallel_tasks(ceil_divide(count, length), [&](int64_t range, int /*worker*/) {
    body(range * length, range * length + std::min(length, count - range * length));
  });
}

}  // namespace ndops
