#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>

namespace ndops {

/// A vector of plain values that allocates only beyond Inline of them.
template <class T, int Inline>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;
  using iterator = T*;
  using const_iterator = const T*;

  SmallVector() = default;
  SmallVector(std::initializer_list<T> values)
      : SmallVector(std::span<const T>(values.begin(), values.size())) {}
  explicit SmallVector(std::span<const T> values) {
    resize(static_cast<int>(values.size()));
    std::copy(values.begin(), values.end(), data());
  }
  SmallVector(const SmallVector& other) : inline_(other.inline_), size_(other.size_) {
    if (other.heap_ != nullptr) {
      capacity_ = other.capacity_;
      heap_ = new T[capacity_];
      std::copy(other.begin(), other.end(), heap_);
    }
  }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) *this = SmallVector(other);
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      delete[] heap_;
      take(other);
    }
    return *this;
  }
  ~SmallVector() { delete[] heap_; }

  static SmallVector filled(int size, T value) {
    SmallVector result;
    result.resize(size, value);
    return result;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return heap_ != nullptr ? heap_ : inline_.data(); }
  const T* data() const { return heap_ != nullptr ? heap_ : inline_.data(); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](int index) { return data()[index]; }
  const T& operator[](int index) const { return data()[index]; }
  T& back() { return data()[size_ - 1]; }
  const T& back() const { return data()[size_ - 1]; }

  void resize(int size, T value = T{}) {
    if (size > capacity_) grow(std::max(size, 2 * capacity_));
    for (int i = size_; i < size; ++i) data()[i] = value;
    size_ = size;
  }
  void push_back(T value) { resize(size_ + 1, value); }
  void insert(int index, T value) {
    push_back(value);
    std::rotate(begin() + index, end() - 1, end());
  }
  void erase(int index) {
    std::copy(begin() + index + 1, end(), begin() + index);
    --size_;
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  [[gnu::noinline]] void grow(int capacity) {
    T* larger = new T[capacity];
    std::copy(begin(), end(), larger);
    delete[] heap_;
    heap_ = larger;
    capacity_ = capacity;
  }

  void take(SmallVector& other) {
    inline_ = other.inline_;
    heap_ = std::exchange(other.heap_, nullptr);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, Inline);
  }

  std::array<T, Inline> inline_{};
  T* heap_ = nullptr;
  int size_ = 0;
  int capacity_ = Inline;
};

}  // namespace ndops
