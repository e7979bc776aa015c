#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tests_cpu/support/support.h"

/// Takes a cause and an optional code, as refuses() does.
#define EXPECT_REFUSED(statement, ...) EXPECT_TRUE(refuses([&] { statement; }, __VA_ARGS__))

// Tests build files as strings, and ndops takes them as tensors.

namespace ndops::test {

inline Tensor as_tensor(std::string_view file) {
  return Tensor::of(std::vector<uint8_t>(file.begin(), file.end()));
}

inline std::string as_string(const Tensor& bytes) {
  const std::vector<uint8_t> values = bytes.to_vector<uint8_t>();
  return {values.begin(), values.end()};
}

inline std::string integer_bytes(uint32_t value, int size, bool big_endian = true) {
  std::string bytes;
  for (int k = 0; k < size; ++k) {
    bytes += static_cast<char>(value >> 8 * (big_endian ? size - 1 - k : k));
  }
  return bytes;
}

/// Feeds `read` many seeded mutations of `file`. Each may be read or refused, but none may crash
/// or show a fault of ndops's own. Returns how many were refused.
inline int read_mutations(const std::string& file, FunctionRef<void(const std::string&)> read) {
  Random random(file.size());
  int refused = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::string mutated = file;
    for (int edits = random.integer(1, 3); edits > 0; --edits) {
      const size_t at = random.bits() % mutated.size();
      if (random.chance(0.75)) mutated.erase(at, 1);
      if (random.chance(0.75)) mutated.insert(at, 1, static_cast<char>(random.bits()));
    }
    try {
      read(mutated);
    } catch (const Error& error) {
      EXPECT_NE(error.code(), ErrorCode::internal) << "trial " << trial << ": " << error.what();
      ++refused;
    }
  }
  return refused;
}

}  // namespace ndops::test
