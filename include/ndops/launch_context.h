#pragma once

#include <cstdint>

#include "ndops/device.h"
#include "ndops/function_ref.h"

namespace ndops {

inline constexpr int kMaxThreads = 256;

/// Where and how widely a call runs. Every helper is handed one.
struct NDOPS_API LaunchContext {
  Device device{};
  /// The most threads to use, the caller's included; 0 means default_thread_count().
  int threads = 0;

  /// `threads`, resolved: from 1 to kMaxThreads.
  int thread_count() const;

  /// Runs body(task, worker) for each task from 0 to count - 1 on the shared pool, and waits.
  /// No two run at once with the same `worker`, which is below min(count, thread_count()), so it
  /// can index scratch memory. The first exception stops the rest and is rethrown here.
  void parallel_tasks(int64_t count, FunctionRef<void(int64_t task, int worker)> body) const;

  /// Runs body(begin, end) over ranges that cover 0 to count, each about `grain` long or longer.
  void parallel_for(int64_t count, int64_t grain,
                    FunctionRef<void(int64_t begin, int64_t end)> body) const;
};

}  // namespace ndops
