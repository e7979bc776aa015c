#pragma once

#include <cstdint>

// Sorts of float32 rows by a bitonic network in vectors. It does more comparisons than other sorts,
// but many at once and without a branch.

namespace ndops::cpu {

/// Scratch needs room for so many elements more than a row has.
inline constexpr int64_t kNetworkPadding = 16;

/// The most entries that the network sorts faster than a radix sort does.
inline constexpr int64_t kMostNetworkEntries = 256;

/// Finds the first `wanted` elements of a stable sort by sort_key(), as key << 32 | index, at the
/// start of `entries`. `keys` is scratch. Either `wanted` is at most half of kMostNetworkEntries,
/// or `length` at most that; `length` is under 2^32.
void first_entries(const float* row, int64_t length, int64_t wanted, bool descending,
                   uint32_t* keys, uint64_t* entries);

}  // namespace ndops::cpu
