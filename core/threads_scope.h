#pragma once

#include <utility>

namespace ndops {

/// Gives a call's thread limit to the work that this thread does for it without its context, such
/// as the constants that a rewrite asks for.
class ThreadsScope {
 public:
  explicit ThreadsScope(int threads) : before_(std::exchange(limit(), threads)) {}
  ThreadsScope(const ThreadsScope&) = delete;
  ThreadsScope& operator=(const ThreadsScope&) = delete;
  ~ThreadsScope() { limit() = before_; }

  /// 0 outside any scope.
  static int& limit();

 private:
  int before_;
};

}  // namespace ndops
