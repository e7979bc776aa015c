#pragma once

#include <cstdint>
#include <string_view>

namespace ndops::codecs {

/// The unsigned integer in `size` bytes (at most 4) at `offset`; 0 if they are not all in `data`.
inline uint32_t read_integer(std::string_view data, uint64_t offset, int size,
                             bool big_endian = true) {
  if (offset + size > data.size()) return 0;
  uint32_t value = 0;
  for (int k = 0; k < size; ++k) {
    value = value << 8 | static_cast<uint8_t>(data[offset + (big_endian ? k : size - 1 - k)]);
  }
  return value;
}

}  // namespace ndops::codecs
