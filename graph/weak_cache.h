#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace ndops::graph {

/// Finds objects by a key for as long as somebody else holds them. Safe from any thread.
template <class T>
class WeakCache {
 public:
  /// `make` runs under the lock, so it must be quick and must not use this cache.
  template <class Make>
  std::shared_ptr<T> find_or_add(const std::string& key, const Make& make) {
    const std::lock_guard lock(mutex_);
    if (entries_.size() >= purge_at_) {
      std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
      purge_at_ = 2 * entries_.size() + kLeastPurge;
    }
    std::weak_ptr<T>& entry = entries_[key];
    std::shared_ptr<T> found = entry.lock();
    if (!found) entry = found = make();
    return found;
  }

 private:
  static constexpr size_t kLeastPurge = 1024;

  std::mutex mutex_;
  std::unordered_map<std::string, std::weak_ptr<T>> entries_;
  size_t purge_at_ = kLeastPurge;
};

}  // namespace ndops::graph
