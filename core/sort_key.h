#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "core/folds.h"

namespace ndops {

template <class T>
using SortKey = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

/// A number that rises with the place of `value` in a sort. NaN is the largest value, and the two
/// zeros are equal.
template <class T>
NDOPS_HOST_DEVICE SortKey<T> sort_key(T value, bool descending) {
  using Key = SortKey<T>;
  [[maybe_unused]] constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  auto key = std::bit_cast<Key>(static_cast<T>(value + T{0}));  // -0 + 0 is 0.
  if constexpr (std::is_floating_point_v<T>) {
    key = folds::is_nan(value) ? ~Key{0} : key ^ ((key & kSign) != 0 ? ~Key{0} : kSign);
  } else if constexpr (std::is_signed_v<T>) {
    key ^= kSign;
  }
  return descending ? ~key : key;
}

}  // namespace ndops
