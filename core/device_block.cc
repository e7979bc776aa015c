#include "core/device_block.h"

#include <algorithm>

#include "core/cards.h"
#include "core/storage.h"

namespace ndops {

DeviceBlock::DeviceBlock(Stream& stream, int64_t bytes) : bytes_(bytes), writer_(&stream) {
  if (bytes == 0) return;
  OpenCard& card = OpenCard::of(stream.device());
  card.charge(bytes);
  try {
    data_ = stream.allocate(bytes);
  } catch (...) {
    card.refund(bytes);
    throw;
  }
}

DeviceBlock::~DeviceBlock() {
  if (data_ == nullptr) return;
  try {
    order(*writer_, Access::read_write);
  } catch (const Error&) {
    return;  // The card has failed, as its next call will say, and a reader may still be running.
  }
  writer_->free(data_);
  OpenCard::of(writer_->device()).refund(bytes_);
}

void DeviceBlock::order(const Tensor& tensor, Stream& stream, Access access) {
  if (tensor.defined() && tensor.device() == stream.device()) {
    tensor.storage_->device_block().order(stream, access);
  }
}

void DeviceBlock::order(Stream& stream, Access access) {
  const std::lock_guard lock(mutex_);
  if (&stream != writer_ && std::count(readers_.begin(), readers_.end(), &stream) == 0) {
    stream.wait_for(*writer_);
    readers_.push_back(&stream);
  }
  if (access == Access::read_only) return;
  for (Stream* reader : readers_) {
    if (reader != &stream) stream.wait_for(*reader);
  }
  readers_.clear();
  writer_ = &stream;
}

}  // namespace ndops
