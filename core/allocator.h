#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "ndops/runtime.h"
#include "ndops/shape.h"

namespace ndops {

/// Every block starts on a cache line, which suits the widest vectors too.
inline constexpr int64_t kAlignment = 64;

/// Counts `bytes` as live, or throws if they would pass the budget.
void charge_to_budget(MemoryStats& stats, int64_t bytes);

/// Uninitialised host memory from the one counting, caching allocator. Throws past the budget.
NDOPS_API void* allocate_block(int64_t bytes);
/// `bytes` is what the block was allocated with.
NDOPS_API void free_block(void* block, int64_t bytes) noexcept;

/// An uninitialised array from that allocator, for a kernel's working memory.
template <class T>
class Scratch {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  Scratch() = default;
  explicit Scratch(int64_t size)
      : data_(static_cast<T*>(allocate_block(checked_multiply(size, kElementBytes)))),
        size_(size) {}
  Scratch(Scratch&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Scratch& operator=(Scratch&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Scratch() {
    if (data_ != nullptr) free_block(static_cast<void*>(data_), size_ * kElementBytes);
  }

  T* data() const { return data_; }
  int64_t size() const { return size_; }
  T& operator[](int64_t index) const { return data_[index]; }

 private:
  static constexpr int64_t kElementBytes = sizeof(T);

  T* data_ = nullptr;
  int64_t size_ = 0;
};

}  // namespace ndops
