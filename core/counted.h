#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/allocator.h"

// A small model can ask for any amount of these, so they count in the memory budget too.

namespace ndops {

/// Counts memory that comes from elsewhere as live, or throws past the budget.
void charge_bytes(int64_t bytes);
void refund_bytes(int64_t bytes) noexcept;

template <class T>
struct CountingAllocator {
  using value_type = T;

  CountingAllocator() = default;
  template <class Other>
  CountingAllocator(CountingAllocator<Other> /*other*/) {}

  T* allocate(size_t count) {
    return static_cast<T*>(allocate_block(checked_multiply(count, sizeof(T))));
  }
  void deallocate(T* block, size_t count) { free_block(block, count * sizeof(T)); }
  friend bool operator==(CountingAllocator, CountingAllocator) = default;
};

template <class T>
using CountedVector = std::vector<T, CountingAllocator<T>>;

/// Sets an element of a tensor of strings. The room that its text takes counts until the tensor's
/// storage is freed.
void assign_text(std::string& element, std::string_view text);

/// For Storage, around the life of its `count` strings.
void open_text_account(const std::string* first, int64_t count);
void close_text_account(const std::string* first) noexcept;

}  // namespace ndops
