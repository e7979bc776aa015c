#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "core/backend.h"
#include "ndops/tensor.h"

namespace ndops {

/// Memory on a card. It remembers the streams that use it and makes each wait for what it must, so
/// a tensor may go from stream to stream, or be dropped, while work on it is still queued.
class DeviceBlock {
 public:
  DeviceBlock(Stream& stream, int64_t bytes);
  DeviceBlock(const DeviceBlock&) = delete;
  DeviceBlock& operator=(const DeviceBlock&) = delete;
  ~DeviceBlock();

  /// To be called before `stream` is given work that reads, or also writes, a tensor on its card.
  static void order(const Tensor& tensor, Stream& stream, Access access);

  void* data() const { return data_; }

 private:
  void order(Stream& stream, Access access);

  int64_t bytes_;
  void* data_ = nullptr;
  std::mutex mutex_;
  Stream* writer_;
  /// The other streams that have read since then. They do not wait for each other.
  std::vector<Stream*> readers_;
};

}  // namespace ndops
