#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "memory.h"

// The emulated cards and their streams. All of it is guarded by the one lock.

namespace ndops::emulation {

std::unique_lock<std::mutex> lock_machine();

struct Pool {
  size_t used_bytes = 0;
  size_t reserved_bytes = 0;
};

struct EmulatedCard {
  cudaDeviceProp properties;
  DeviceMemory memory{};
  Pool pool{};
  std::vector<Queue*> streams{};
  /// The first that no synchronisation has reported yet. A real card's would never clear.
  Fault fault{};
};

inline constexpr int kCardCount = 2;
EmulatedCard& card_at(int index);
/// The one that this host thread selected.
EmulatedCard*& current_card();

/// A stream. Its work is put off until something waits for it, so a missing wait shows.
struct Queue {
  EmulatedCard& card;
  std::deque<std::function<void()>> pending{};
  /// How many items have been taken from `pending`.
  size_t started = 0;

  size_t end() const { return started + pending.size(); }
  void push(std::function<void()> work);
  /// Does the first `count` items, from outside or from another item of the same card.
  void run_until(size_t count);
};

struct Event {
  EmulatedCard& card;
  Queue* stream = nullptr;
  size_t position = 0;
};

/// Keeps `fault` as this host thread's last error, and returns its status.
cudaError_t report(Fault fault);
/// Refuses the default stream, and a stream of any card but the current one.
Fault check_stream(cudaStream_t stream);
/// Keeps a fault of queued work for the next synchronisation.
void record(EmulatedCard& card, Fault fault);

}  // namespace ndops::emulation
