#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>

#include "core/allocator.h"
#include "helpers/codecs/error_trap.h"
#include "ndops/tensor.h"

namespace ndops::codecs {

/// Collects what an encoder writes, in memory that counts against the budget.
class ByteSink {
 public:
  /// For the library's callbacks: it springs `trap` rather than throw.
  void append(const uint8_t* bytes, int64_t count, ErrorTrap& trap) {
    if (size_ + count > buffer_.size() && !grow(size_ + count)) {
      trap.spring(ErrorCode::out_of_memory, "there is not enough memory for the encoded file");
    }
    std::copy_n(bytes, count, buffer_.data() + size_);
    size_ += count;
  }

  Tensor to_tensor() const {
    Tensor bytes = Tensor::empty(DType::uint8, {size_});
    std::copy_n(buffer_.data(), size_, bytes.mutable_data<uint8_t>());
    return bytes;
  }

 private:
  bool grow(int64_t needed) noexcept {
    constexpr int64_t kSmallest = 1 << 16;
    try {
      Scratch<uint8_t> larger(std::max({needed, 2 * buffer_.size(), kSmallest}));
      std::copy_n(buffer_.data(), size_, larger.data());
      buffer_ = std::move(larger);
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  Scratch<uint8_t> buffer_;
  int64_t size_ = 0;
};

}  // namespace ndops::codecs
