#include "ndops/cancellation.h"

#include "ndops/error.h"

namespace ndops {

Cancellation::Cancellation(std::chrono::nanoseconds timeout) {
  const Clock::time_point now = Clock::now();
  if (timeout < deadline_ - now) deadline_ = now + timeout;
}

void Cancellation::check() const {
  if (cancelled_) fail(ErrorCode::cancelled, "the call was cancelled");
  if (deadline_ != Clock::time_point::max() && Clock::now() >= deadline_) {
    fail(ErrorCode::deadline_exceeded, "the deadline has passed");
  }
}

}  // namespace ndops
