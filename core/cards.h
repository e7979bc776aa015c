#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/backend.h"
#include "ndops/runtime.h"

namespace ndops {

/// A card in use, with its streams and its memory budget.
class OpenCard {
 public:
  /// Loads the plug-in and opens the card on first use, or throws the reason that it cannot.
  static OpenCard& of(Device device);
  /// 0 where the plug-in does not load or start.
  static int count();

  explicit OpenCard(std::unique_ptr<Card> card);

  Card& card() const { return *card_; }
  Stream& own_stream() const { return *own_stream_; }
  /// Streams are lent again and never destroyed, so a tensor may remember one for any time.
  std::shared_ptr<Stream> lend_stream();

  /// Counts `bytes` as live, or throws past the budget.
  void charge(int64_t bytes);
  void refund(int64_t bytes) noexcept;
  MemoryStats stats();
  void set_budget(int64_t bytes);

 private:
  std::unique_ptr<Card> card_;
  std::unique_ptr<Stream> own_stream_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Stream>> idle_streams_;
  MemoryStats stats_;
};

/// While it lives, what this thread does on the context's card without naming a stream goes to the
/// context's. So an op's temporary tensors are allocated and freed in step with its kernels.
class StreamScope {
 public:
  explicit StreamScope(const LaunchContext& context);
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;
  ~StreamScope();

 private:
  bool entered_;
  Stream* outer_ = nullptr;
};

}  // namespace ndops
