#pragma once

#include <atomic>
#include <chrono>

#include "ndops/export.h"

namespace ndops {

/// Stops the runs and calls whose LaunchContext holds it, when told to or at a deadline. They throw
/// before their next node, loop turn or op: a kernel that has begun is finished, and so is a plan.
///
///     auto cancellation = std::make_shared<Cancellation>(50ms);
///     model.run({{"image", image}}, {}, {.cancellation = cancellation});
///
/// Safe from any thread. Once it has stopped one run, it stops all.
class NDOPS_API Cancellation {
 public:
  /// Without a deadline.
  Cancellation() = default;
  /// With a deadline that long from now. One of zero or less has passed.
  explicit Cancellation(std::chrono::nanoseconds timeout);

  /// Does not wait for the runs to stop.
  void cancel() noexcept { cancelled_ = true; }

  /// Throws an Error, `cancelled` or `deadline_exceeded`, if work is to stop. A custom op that
  /// takes long may call it too.
  void check() const;

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point deadline_ = Clock::time_point::max();
  std::atomic<bool> cancelled_{false};
};

}  // namespace ndops
