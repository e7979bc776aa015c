#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ndops::ndg {

/// As in PNG's, these bytes do not survive a transfer that takes the file for text.
inline constexpr std::array kSignature{'\x89', 'N', 'D', 'G', '\r', '\n', '\x1A', '\n'};

/// Of the weights and of each tensor in them: a cache line, and the widest SIMD vector.
inline constexpr int64_t kAlignment = 64;

constexpr int64_t aligned(int64_t offset) {
  return (offset + kAlignment - 1) / kAlignment * kAlignment;
}

/// The file's first bytes. The description follows at once, and the weights once aligned.
struct Header {
  std::array<char, 8> signature = kSignature;
  uint32_t version = 0;
  uint32_t description_checksum = 0;
  int64_t description_size = 0;
  int64_t weights_size = 0;

  int64_t weights_offset() const { return aligned(int64_t{sizeof(Header)} + description_size); }
};
static_assert(sizeof(Header) == 32);

/// CRC-32, as in zip and PNG.
uint32_t checksum(std::string_view bytes);

}  // namespace ndops::ndg
