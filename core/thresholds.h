#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/host_device.h"

namespace ndops {

enum class ThresholdMode : uint8_t { binary, inverted, truncate, to_zero, to_zero_inverted };

/// Maps a sample by whether it is above a level. T is uint8 or a float.
template <class T>
class Thresholder {
 public:
  /// T holds `high`.
  NDOPS_HOST_DEVICE Thresholder(ThresholdMode mode, double level, double high) {
    const bool is_all_above = std::is_integral_v<T> && level < 0;
    if constexpr (std::is_integral_v<T>) level = level < 0 ? 0 : level < 255 ? level : 255;
    level_ = static_cast<T>(level);
    const Outcome kept{static_cast<Bits>(~Bits{0}), 0};
    const Outcome marked{0, std::bit_cast<Bits>(static_cast<T>(high))};
    if (mode == ThresholdMode::binary) above_ = marked;
    if (mode == ThresholdMode::inverted) below_ = marked;
    if (mode == ThresholdMode::truncate) above_ = {0, std::bit_cast<Bits>(level_)};
    if (mode == ThresholdMode::to_zero) above_ = kept;
    if (mode == ThresholdMode::truncate || mode == ThresholdMode::to_zero_inverted) below_ = kept;
    if (is_all_above) below_ = above_;
  }

  NDOPS_HOST_DEVICE T operator()(T x) const {
    const auto above = static_cast<Bits>((std::bit_cast<Bits>(x) & above_.keep) | above_.set);
    const auto below = static_cast<Bits>((std::bit_cast<Bits>(x) & below_.keep) | below_.set);
    return std::bit_cast<T>(x > level_ ? above : below);
  }

 private:
  using Bits = std::conditional_t<sizeof(T) == 1, uint8_t,
                                  std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;
  /// Masks rather than flags, which would keep loops from vectorising.
  struct Outcome {
    Bits keep;
    Bits set;
  };

  T level_;
  Outcome above_{};
  Outcome below_{};
};

/// Maps a byte by whether it is above its neighbourhood's mean less an offset.
struct LocalThresholder {
  /// From -256 to 256.
  int16_t offset;
  uint8_t above;
  uint8_t below;

  NDOPS_HOST_DEVICE uint8_t operator()(uint8_t x, uint8_t mean) const {
    return static_cast<int16_t>(mean - x) < offset ? above : below;
  }
  /// Halves go to the even neighbour.
  NDOPS_HOST_DEVICE uint8_t operator()(uint8_t x, float mean) const {
    return (*this)(x, static_cast<uint8_t>(static_cast<int>(std::rint(mean))));
  }
  /// The same for the mean of an odd `count` of bytes that add up to `sum`, without dividing.
  NDOPS_HOST_DEVICE uint8_t by_sum(uint8_t x, int32_t sum, int32_t count) const {
    return sum + count / 2 < (x + offset) * count ? above : below;
  }
};

/// The largest square for which LocalThresholder::by_sum() stays within 32 bits.
inline constexpr int64_t kLargestBox = 2047;

inline constexpr int kByteValues = 256;

/// The first level that maximises the variance between the bytes up to it and those above it, or 0
/// if all are equal.
template <class Count>
NDOPS_HOST_DEVICE int32_t otsu_level(const Count* histogram) {
  double count = 0;
  double sum = 0;
  for (int value = 0; value < kByteValues; ++value) {
    count += static_cast<double>(histogram[value]);
    sum += static_cast<double>(histogram[value]) * value;
  }
  int32_t level = 0;
  double best = 0;
  double dark_count = 0;
  double dark_sum = 0;
  for (int value = 0; value < kByteValues; ++value) {
    dark_count += static_cast<double>(histogram[value]);
    dark_sum += static_cast<double>(histogram[value]) * value;
    const double pairs = dark_count * (count - dark_count);
    const double gap = sum * dark_count - dark_sum * count;
    const double variance = pairs > 0 ? gap * gap / pairs : 0;
    if (variance > best) {
      best = variance;
      level = value;
    }
  }
  return level;
}

}  // namespace ndops
