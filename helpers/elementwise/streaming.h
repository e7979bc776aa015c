#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/allocator.h"
#include "ndops/tensor.h"

// An ordinary store first reads its cache line from memory. A streaming store does not, which saves
// a third of a copy's traffic, but it leaves nothing in the cache.

namespace ndops::cpu {

/// From here on, a result would not be in a cache by the time that it is used.
inline constexpr int64_t kStreamedBytes = 16 << 20;

/// Whether to stream `output`, if it is written in order and in runs of so many bytes.
bool is_worth_streaming(const Tensor& output, int64_t run_bytes);

/// One thread's stores, which other threads may see only once this is destroyed.
class RunWriter {
 public:
  explicit RunWriter(bool streams) : streams_(streams) {}
  RunWriter(const RunWriter&) = delete;
  RunWriter& operator=(const RunWriter&) = delete;
  ~RunWriter() {
    if (streams_) finish_streaming();
  }

  void copy(const void* from, void* to, int64_t bytes) const {
    if (streams_) return stream(from, to, bytes);
    std::memcpy(to, from, bytes);
  }

 private:
  static void stream(const void* from, void* to, int64_t bytes);
  static void finish_streaming();

  bool streams_;
};

/// Fills the rows from `begin` to `end` of a contiguous `output`. make(row, place) writes one at a
/// place, which is either its own or a buffer that is then streamed there.
template <class T, class Make>
void write_rows(const Tensor& output, int64_t length, int64_t begin, int64_t end, Make make) {
  constexpr int64_t kLongestBuffer = 128 << 10;
  const int64_t row_bytes = length * size_of(output.dtype());
  const bool streams = row_bytes <= kLongestBuffer && is_worth_streaming(output, row_bytes);
  const Scratch<std::byte> buffer = streams ? Scratch<std::byte>(row_bytes) : Scratch<std::byte>();
  const RunWriter writer(streams);
  std::byte* place = output.mutable_bytes() + begin * row_bytes;
  for (int64_t row = begin; row < end; ++row, place += row_bytes) {
    make(row, reinterpret_cast<T*>(streams ? buffer.data() : place));
    if (streams) writer.copy(buffer.data(), place, row_bytes);
  }
}

}  // namespace ndops::cpu
