#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "core/counted.h"
#include "core/device_block.h"
#include "ndops/dtype.h"

namespace ndops {

/// The memory that a tensor and its views share.
class Storage {
 public:
  /// Owns room for `count` elements.
  Storage(DType dtype, int64_t count)
      : owned_(checked_multiply(count, size_of(dtype))),
        data_(owned_.data()),
        string_count_(dtype == DType::string ? count : 0) {
    if (string_count_ > 0) open_text_account(strings(), string_count_);
    std::uninitialized_default_construct_n(strings(), string_count_);
  }

  /// Owns `bytes` on the stream's card.
  Storage(Stream& stream, int64_t bytes)
      : device_block_(std::make_unique<DeviceBlock>(stream, bytes)),
        data_(static_cast<std::byte*>(device_block_->data())) {}

  /// Borrows `data` until it calls `release`.
  Storage(void* data, std::function<void()> release)
      : data_(static_cast<std::byte*>(data)), release_(std::move(release)) {}

  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  ~Storage() {
    std::destroy_n(strings(), string_count_);
    if (string_count_ > 0) close_text_account(strings());
    if (release_) release_();
  }

  std::byte* data() const { return data_; }
  DeviceBlock& device_block() const { return *device_block_; }

 private:
  std::string* strings() const { return reinterpret_cast<std::string*>(data_); }

  Scratch<std::byte> owned_;
  std::unique_ptr<DeviceBlock> device_block_;
  std::byte* data_;
  int64_t string_count_ = 0;
  std::function<void()> release_;
};

}  // namespace ndops
