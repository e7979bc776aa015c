#include "core/cards.h"

#include <algorithm>
#include <atomic>
#include <string>
#include <utility>

#include "core/allocator.h"
#include "core/plugin_loader.h"
#include "core/spare_memory.h"

namespace ndops {
namespace {

thread_local Stream* scoped_stream = nullptr;

/// The outcome of the one attempt to start the plug-in.
struct Backend {
  /// Never destroyed: tensors may be freed while the process exits.
  static Backend& instance() {
    static auto* const backend = new Backend;
    return *backend;
  }

  Backend() {
    try {
      plugin = &load_cuda_plugin();
      cards = std::vector<std::atomic<OpenCard*>>(plugin->start());
    } catch (const Error& error) {
      failure = error.what();
    }
  }

  const Plugin* plugin = nullptr;
  std::string failure;
  std::vector<std::atomic<OpenCard*>> cards;
  std::mutex opening;
};

}  // namespace

OpenCard& OpenCard::of(Device device) {
  Backend& backend = Backend::instance();
  if (!backend.failure.empty()) {
    fail(ErrorCode::unsupported, "{} is not available: {}", device, backend.failure);
  }
  if (device.index < 0 || device.index >= count()) {
    fail(ErrorCode::unsupported, "{} is not available: the last card is cuda:{}", device,
         count() - 1);
  }
  std::atomic<OpenCard*>& card = backend.cards[device.index];
  if (card.load() == nullptr) {
    const std::lock_guard lock(backend.opening);
    try {
      if (card.load() == nullptr) card = new OpenCard(backend.plugin->open_card(device.index));
    } catch (const Error& error) {
      fail(ErrorCode::unsupported, "{} is not available: {}", device, error.what());
    }
  }
  return *card.load();
}

int OpenCard::count() {
  return static_cast<int>(Backend::instance().cards.size());
}

OpenCard::OpenCard(std::unique_ptr<Card> card)
    : card_(std::move(card)),
      own_stream_(card_->new_stream()),
      stats_{.budget_bytes = card_->total_bytes()} {}

std::shared_ptr<Stream> OpenCard::lend_stream() {
  std::unique_lock lock(mutex_);
  if (idle_streams_.empty()) idle_streams_.push_back(card_->new_stream());
  Stream* const stream = idle_streams_.back().release();
  idle_streams_.pop_back();
  lock.unlock();
  return {stream, [this](Stream* returned) {
            const std::lock_guard relock(mutex_);
            idle_streams_.emplace_back(returned);
          }};
}

void OpenCard::charge(int64_t bytes) {
  std::unique_lock lock(mutex_);
  SpareMemory::make_room(bytes, stats_, lock);
  charge_to_budget(stats_, bytes);
}

void OpenCard::refund(int64_t bytes) noexcept {
  const std::lock_guard lock(mutex_);
  stats_.live_bytes -= bytes;
}

MemoryStats OpenCard::stats() {
  const int64_t reserved = card_->reserved_bytes();
  const std::lock_guard lock(mutex_);
  stats_.cached_bytes = std::max<int64_t>(reserved - stats_.live_bytes, 0);
  return stats_;
}

void OpenCard::set_budget(int64_t bytes) {
  {
    const std::lock_guard lock(mutex_);
    stats_.budget_bytes = bytes;
  }
  if (card_->reserved_bytes() > bytes) card_->trim();
}

StreamScope::StreamScope(const LaunchContext& context) : entered_(context.stream != nullptr) {
  if (entered_) outer_ = std::exchange(scoped_stream, context.stream.get());
}

StreamScope::~StreamScope() {
  if (entered_) scoped_stream = outer_;
}

Stream& stream_for(Device device, const LaunchContext& context) {
  for (Stream* stream : {context.stream.get(), scoped_stream}) {
    if (stream != nullptr && stream->device() == device) return *stream;
  }
  return OpenCard::of(device).own_stream();
}

std::shared_ptr<Stream> make_stream(Device device) {
  REQUIRE_TRUE(!device.is_cpu(), "the CPU has no streams");
  return OpenCard::of(device).lend_stream();
}

void LaunchContext::synchronize() const {
  if (!device.is_cpu()) stream_for(device, *this).synchronize();
}

}  // namespace ndops
