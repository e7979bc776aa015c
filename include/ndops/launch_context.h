#pragma once

#include <cstdint>
#include <memory>

#include "ndops/device.h"
#include "ndops/function_ref.h"

namespace ndops {

inline constexpr int kMaxThreads = 256;

/// A queue of work on a card. Work on different streams may overlap, except that whatever shares a
/// tensor runs in the order of the calls.
class Stream;

NDOPS_API std::shared_ptr<Stream> make_stream(Device device);

/// See ndops/cancellation.h.
class Cancellation;

/// Where and how widely a call runs. Every helper is handed one.
struct NDOPS_API LaunchContext {
  Device device{};
  /// The most threads to use, the caller's included; 0 means default_thread_count().
  int threads = 0;
  /// On `device`; null means the card's own, which all threads share.
  std::shared_ptr<Stream> stream{};
  /// Stops a model's run between two nodes or loop turns. Null means that nothing does.
  std::shared_ptr<const Cancellation> cancellation{};

  /// Waits until the stream has done its work. Only timing needs it: reading a tensor waits too.
  void synchronize() const;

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
