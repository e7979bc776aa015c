#pragma once

#include <bit>
#include <cstdint>

#include "core/host_device.h"

namespace ndops {

struct RandomBlock {
  uint32_t words[4];

  /// From 0 up to 1, with the same bits as TensorFlow takes. A block holds 4 floats or 2 doubles.
  template <class T>
  NDOPS_HOST_DEVICE T fraction(int index) const {
    if constexpr (sizeof(T) == 4) {
      return std::bit_cast<float>(0x3f800000U | (words[index] & 0x7fffffU)) - 1;
    } else {
      const uint64_t high = 0x3ff00000U | (words[2 * index] & 0xfffffU);
      return std::bit_cast<double>((high << 32) | words[2 * index + 1]) - 1;
    }
  }
  /// From 0 up to `count`. A block holds 2. The bias is at most count / 2^64.
  NDOPS_HOST_DEVICE uint64_t below(uint64_t count, int index) const {
    // The high half of a 128-bit product.
    const uint64_t low = words[2 * index];
    const uint64_t high = words[2 * index + 1];
    const uint64_t first = high * (count & 0xffffffffU) + ((low * (count & 0xffffffffU)) >> 32);
    const uint64_t second = low * (count >> 32) + (first & 0xffffffffU);
    return high * (count >> 32) + (first >> 32) + (second >> 32);
  }
};

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): a keyed scrambling of a 128-bit counter.
/// Any block can be had without those before it, so threads and cards need share no state.
struct Philox {
  uint64_t key = 0;
  uint64_t counter_low = 0;
  uint64_t counter_high = 0;

  NDOPS_HOST_DEVICE Philox advanced(uint64_t blocks) const {
    const uint64_t low = counter_low + blocks;
    return {key, low, counter_high + (low < blocks ? 1U : 0U)};
  }

  NDOPS_HOST_DEVICE RandomBlock block() const {
    const auto low = [](uint64_t x) { return static_cast<uint32_t>(x); };
    const auto high = [](uint64_t x) { return static_cast<uint32_t>(x >> 32); };
    RandomBlock x{{low(counter_low), high(counter_low), low(counter_high), high(counter_high)}};
    for (uint32_t round = 0; round < 10; ++round) {
      const uint64_t first = uint64_t{0xD2511F53} * x.words[0];
      const uint64_t second = uint64_t{0xCD9E8D57} * x.words[2];
      x = {{high(second) ^ x.words[1] ^ (low(key) + round * 0x9E3779B9U), low(second),
            high(first) ^ x.words[3] ^ (high(key) + round * 0xBB67AE85U), low(first)}};
    }
    return x;
  }

  /// For samplers that need any number of blocks for one element. The next comes from another key,
  /// since the next counter is the next element's.
  NDOPS_HOST_DEVICE RandomBlock take() {
    const RandomBlock taken = block();
    key += 0xD1B54A32D192ED03;
    return taken;
  }
};

}  // namespace ndops
