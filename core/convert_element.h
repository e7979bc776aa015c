#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/host_device.h"
#include "ndops/float16.h"

namespace ndops {

template <class T>
concept HalfFloat = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

/// Narrows so that a second, coarser rounding gives what a single one would have: an inexact
/// result takes the neighbour whose last bit is set, which is never a tie.
NDOPS_HOST_DEVICE inline float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const double error = static_cast<double>(nearest) - value;
  const bool inexact = error < 0 || error > 0;
  const bool away_from_zero = inexact && (error < 0) == (value < 0);
  return std::bit_cast<float>((std::bit_cast<uint32_t>(nearest) - (away_from_zero ? 1U : 0U)) |
                              (inexact ? 1U : 0U));
}

/// The meaning of cast. Floats round to nearest even. A float becomes an integer by truncation,
/// saturating, with 0 for NaN. Integers wrap. Anything but zero is true.
template <class To, class From>
NDOPS_HOST_DEVICE To convert_element(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (HalfFloat<From>) {
    return convert_element<To>(static_cast<float>(value));
  } else if constexpr (HalfFloat<To>) {
    if constexpr (std::is_same_v<From, float> || sizeof(From) <= 2) {
      return To(static_cast<float>(value));
    } else {
      return To(round_to_odd(static_cast<double>(value)));
    }
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    constexpr To kLowest = std::numeric_limits<To>::lowest();
    constexpr To kHighest = std::numeric_limits<To>::max();
    // Exact, or else rounded up to a power of two: either way all below it is in range.
    constexpr auto kLimit = static_cast<From>(kHighest);
    const From number = value == value ? value : 0;  // NOLINT(misc-redundant-expression): NaN
    const From raised = number > static_cast<From>(kLowest) ? number : static_cast<From>(kLowest);
    const auto truncated = static_cast<To>(raised < kLimit ? raised : 0);
    return raised < kLimit ? truncated : kHighest;
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace ndops
