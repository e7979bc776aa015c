#pragma once

#include <bit>
#include <cstdint>

namespace ndops {

// The conversions select rather than branch, so that loops over them vectorise.

/// IEEE 754 binary16, for storage: arithmetic happens in float.
struct Float16 {
  uint16_t bits;

  Float16() = default;

  /// Rounds to nearest, ties to even.
  constexpr explicit Float16(float value) : bits(0) {
    const auto wide = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = wide & 0x7fffffffU;
    // Beside 0.5, a float's last place is 2^-24: the sum rounds to a whole number of subnormals.
    const uint32_t subnormal = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) -
                               std::bit_cast<uint32_t>(0.5F);
    const uint32_t normal = (magnitude - kRebias + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
    const uint32_t finite = magnitude < std::bit_cast<uint32_t>(0x1p-14F) ? subnormal : normal;
    const uint32_t beyond = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    const uint32_t narrow = magnitude < std::bit_cast<uint32_t>(0x1p16F) ? finite : beyond;
    bits = static_cast<uint16_t>(narrow | ((wide >> 16) & 0x8000U));
  }

  constexpr explicit operator float() const {
    const uint32_t magnitude = bits & 0x7fffU;
    const auto subnormal =
        std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F);
    const uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00U ? 2 * kRebias : kRebias);
    return std::bit_cast<float>((magnitude < 0x400U ? subnormal : normal) |
                                ((bits & 0x8000U) << 16));
  }

 private:
  static constexpr uint32_t kRebias = (127U - 15U) << 23;
};

/// The upper half of a float, for storage: arithmetic happens in float.
struct BFloat16 {
  uint16_t bits;

  BFloat16() = default;

  /// Rounds to nearest, ties to even.
  constexpr explicit BFloat16(float value) : bits(0) {
    const auto wide = std::bit_cast<uint32_t>(value);
    const uint32_t rounded = wide + 0x7fffU + ((wide >> 16) & 1U);
    const bool is_nan = (wide & 0x7fffffffU) > 0x7f800000U;
    bits = static_cast<uint16_t>((is_nan ? wide | 0x400000U : rounded) >> 16);
  }

  constexpr explicit operator float() const {
    return std::bit_cast<float>(static_cast<uint32_t>(bits) << 16);
  }
};

}  // namespace ndops
