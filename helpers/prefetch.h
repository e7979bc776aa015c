#pragma once

#include <cstdint>

namespace ndops::cpu {

/// Far enough ahead to hide memory's latency. Hardware prefetchers stop at each 4 KB page and keep
/// few stores in flight, so asking explicitly can double the rate at which one core streams.
inline constexpr int64_t kPrefetchBytes = 4096;

/// Asks for the Bytes that lie `offset` bytes from `place`, which need not be mapped.
template <int Bytes>
[[gnu::always_inline]] inline void prefetch(const void* place, int64_t offset = kPrefetchBytes) {
  constexpr int kCacheLineBytes = 64;
  constexpr int kIntoL2 = 2;
  const uintptr_t address = reinterpret_cast<uintptr_t>(place) + offset;
  for (int line = 0; line < Bytes; line += kCacheLineBytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
    __builtin_prefetch(reinterpret_cast<const void*>(address + line), 0, kIntoL2);
  }
}

}  // namespace ndops::cpu
