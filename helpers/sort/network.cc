#include "helpers/sort/network.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/allocator.h"
#include "core/slots/shortcuts.h"
#include "core/sort_key.h"
#include "helpers/reduce/lines.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

using namespace blas::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

template <class Key>
void sort_keys(Key* keys, int64_t count) {
  std::sort(keys, keys + count);
}

#else

// Every comparison puts the lesser key first: a merge starts by comparing each key of one half with
// its mirror image in the other. So keys beyond the end count as the greatest, and need no work.

/// Gives each lane the key of lane ^ Partner. Shuffles within 16 bytes are the quicker.
template <int Partner, class V>
HWY_INLINE V partners(V keys) {
  using Key = hn::TFromV<V>;
  const hn::DFromV<V> d;
  if constexpr (sizeof(Key) == 4 && Partner == 1) {
    return hn::Shuffle2301(keys);
  } else if constexpr (sizeof(Key) == 4 && Partner == 2) {
    return hn::Shuffle1032(keys);
  } else if constexpr (sizeof(Key) == 4 && Partner == 3) {
    return hn::Shuffle0123(keys);
  } else {
    return hn::TableLookupLanes(
        keys, hn::IndicesFromVec(d, hn::Xor(hn::Iota(d, 0), hn::Set(d, Key{Partner}))));
  }
}

/// Orders each lane with lane ^ Partner.
template <int Partner, class V>
HWY_INLINE void exchange_lanes(V& keys) {
  const hn::DFromV<V> d;
  const V others = partners<Partner>(keys);
  const auto is_later =
      hn::TestBit(hn::Iota(d, 0), hn::Set(d, std::bit_floor(hn::TFromV<V>{Partner})));
  keys = hn::IfThenElse(is_later, hn::Max(keys, others), hn::Min(keys, others));
}

/// The steps of a merge from the distance Distance down, within each vector. Several vectors take
/// each step together, since a step waits for the one before it.
template <int Distance, class... Vs>
HWY_INLINE void merge_lanes(Vs&... keys) {
  if constexpr (Distance > 0) {
    (exchange_lanes<Distance>(keys), ...);
    merge_lanes<Distance / 2>(keys...);
  }
}

template <int Size, class... Vs>
HWY_INLINE void sort_lanes(Vs&... keys) {
  if constexpr (Size > 1) {
    sort_lanes<Size / 2>(keys...);
    (exchange_lanes<Size - 1>(keys), ...);
    merge_lanes<Size / 4>(keys...);
  }
}

template <class V>
HWY_INLINE void order_pair(V& lesser, V& greater) {
  const V least = hn::Min(lesser, greater);
  greater = hn::Max(lesser, greater);
  lesser = least;
}

/// The steps of a merge from the distance of two vectors down, into `keys`.
template <class Key, class V>
HWY_INLINE void merge_four_vectors(V a, V b, V c, V d, Key* keys) {
  constexpr int64_t kN = kLanes<Key>;
  order_pair(a, c);
  order_pair(b, d);
  order_pair(a, b);
  order_pair(c, d);
  merge_lanes<kN / 2>(a, b, c, d);
  store(a, keys);
  store(b, keys + kN);
  store(c, keys + 2 * kN);
  store(d, keys + 3 * kN);
}

/// Without leaving the registers. Here a merge starts by turning its second half backwards.
template <class Key>
HWY_INLINE void sort_four_vectors(Key* keys) {
  constexpr int64_t kN = kLanes<Key>;
  const hn::ScalableTag<Key> tag;
  Vector<Key> a = load(keys);
  Vector<Key> b = load(keys + kN);
  Vector<Key> c = load(keys + 2 * kN);
  Vector<Key> d = load(keys + 3 * kN);
  sort_lanes<kN>(a, b, c, d);
  b = hn::Reverse(tag, b);
  d = hn::Reverse(tag, d);
  order_pair(a, b);
  order_pair(c, d);
  merge_lanes<kN / 2>(a, b, c, d);
  merge_four_vectors(a, b, hn::Reverse(tag, d), hn::Reverse(tag, c), keys);
}

/// Orders keys that lie `distance` apart, in each block of twice that. With Mirrored, each key and
/// its mirror image in the block.
template <bool Mirrored, class Key>
HWY_INLINE void exchange_vectors(Key* keys, int64_t count, int64_t distance) {
  constexpr int64_t kN = kLanes<Key>;
  const auto turned = [](Vector<Key> v) HWY_ATTR {
    if constexpr (Mirrored) v = hn::Reverse(hn::ScalableTag<Key>(), v);
    return v;
  };
  for (int64_t middle = distance; middle < count; middle += 2 * distance) {
    const int64_t end = std::min(middle + distance, count);
    for (int64_t late = middle; late < end; late += kN) {
      const int64_t early = Mirrored ? 2 * middle - kN - late : late - distance;
      const Vector<Key> first = load(keys + early);
      const Vector<Key> second = turned(load(keys + late));
      store(hn::Min(first, second), keys + early);
      store(turned(hn::Max(first, second)), keys + late);
    }
  }
}

/// Works on blocks that fit L1 one at a time.
template <class Key>
constexpr int64_t kCachedKeys = (16 << 10) / sizeof(Key);

/// The steps of a merge from `distance` down.
template <class Key>
HWY_NOINLINE void finish_merge(Key* keys, int64_t count, int64_t distance) {
  constexpr int64_t kN = kLanes<Key>;
  if (distance >= kCachedKeys<Key>) {
    exchange_vectors<false>(keys, count, distance);
    for (int64_t first = 0; first < count; first += distance) {
      finish_merge(keys + first, std::min(distance, count - first), distance / 2);
    }
    return;
  }
  for (; distance >= 4 * kN; distance /= 2) exchange_vectors<false>(keys, count, distance);
  for (; distance == 2 * kN && count >= 4 * kN; keys += 4 * kN, count -= 4 * kN) {
    merge_four_vectors(load(keys), load(keys + kN), load(keys + 2 * kN), load(keys + 3 * kN), keys);
  }
  for (; distance >= kN; distance /= 2) exchange_vectors<false>(keys, count, distance);
  for (int64_t i = 0; i < count; i += kN) {
    Vector<Key> vector = load(keys + i);
    merge_lanes<kN / 2>(vector);
    store(vector, keys + i);
  }
}

/// `count` is a number of whole vectors.
template <class Key>
HWY_NOINLINE void sort_vectors(Key* keys, int64_t count) {
  constexpr int64_t kN = kLanes<Key>;
  int64_t sorted = kN;
  if (count > kCachedKeys<Key>) {
    sorted = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(count - 1)));
    sort_vectors(keys, sorted);
    sort_vectors(keys + sorted, count - sorted);
  } else if (count >= 4 * kN) {
    sorted = 4 * kN;
    int64_t i = 0;
    for (; i + sorted <= count; i += sorted) sort_four_vectors(keys + i);
    if (i < count) sort_vectors(keys + i, count - i);
  } else {
    for (int64_t i = 0; i < count; i += kN) {
      Vector<Key> vector = load(keys + i);
      sort_lanes<kN>(vector);
      store(vector, keys + i);
    }
  }
  for (; sorted < count; sorted *= 2) {
    exchange_vectors<true>(keys, count, sorted);
    finish_merge(keys, count, sorted / 2);
  }
}

template <class Key>
void sort_keys(Key* keys, int64_t count) {
  store(hn::Set(hn::ScalableTag<Key>(), ~Key{0}), keys + count);
  sort_vectors(keys, round_up(count, kLanes<Key>));
}

#endif

constexpr uint32_t kSign = 1U << 31;

/// Says whether a key stands for several bit patterns in this row: there is a NaN or a -0.
HWY_INLINE bool make_keys(const float* __restrict row, int64_t length, bool descending,
                          uint32_t* __restrict keys) {
  const uint32_t flip = descending ? ~0U : 0;
  int is_ambiguous = 0;
  for (int64_t i = 0; i < length; ++i) {
    const uint32_t key = sort_key(row[i], false);
    keys[i] = key ^ flip;
    is_ambiguous |= (key == ~0U ? 1 : 0) | (std::bit_cast<uint32_t>(row[i]) == kSign ? 1 : 0);
  }
  return is_ambiguous != 0;
}

void sort_row(const float* __restrict row, int64_t length, bool descending,
              uint32_t* __restrict keys, float* __restrict sorted) {
  const bool is_ambiguous = make_keys(row, length, descending, keys);
  sort_keys(keys, length);
  const uint32_t flip = descending ? ~0U : 0;
  for (int64_t i = 0; i < length; ++i) {
    const uint32_t key = keys[i] ^ flip;
    sorted[i] = std::bit_cast<float>((key & kSign) != 0 ? key ^ kSign : ~key);
  }
  if (!is_ambiguous) return;
  // The zeros and the NaNs get their own bits back, in their own order.
  for (const float kind : {0.0F, NAN}) {
    const uint32_t key = sort_key(kind, descending);
    float* next = sorted + (std::lower_bound(keys, keys + length, key) - keys);
    for (int64_t i = 0; i < length; ++i) {
      if (sort_key(row[i], descending) == key) *next++ = row[i];
    }
  }
}

/// A key that at least `wanted` are at most, and seldom many more: of the least keys of twice as
/// many groups, that which comes at `wanted`.
uint32_t find_bar(const uint32_t* keys, int64_t length, int64_t wanted) {
  constexpr int64_t kN = kLanes<uint32_t>;
  const int64_t groups = round_up(2 * wanted, kNetworkPadding);
  if (length < 2 * groups) return ~0U;
  HWY_ALIGN uint32_t least[kMostNetworkEntries + kNetworkPadding];
  for (int64_t group = 0; group < groups; group += kN) {
    Vector<uint32_t> lowest = load(keys + group);
    for (int64_t i = group + groups; i + kN <= length; i += groups) {
      lowest = hn::Min(lowest, load(keys + i));
    }
    store(lowest, least + group);
  }
  sort_keys(least, groups);
  return least[wanted - 1];
}

void find_first_entries(const float* row, int64_t length, int64_t wanted, bool descending,
                        uint32_t* keys, uint64_t* entries) {
  constexpr int64_t kN = kLanes<uint32_t>;
  const hn::ScalableTag<uint32_t> d;
  make_keys(row, length, descending, keys);
  const Vector<uint32_t> bar = hn::Set(d, find_bar(keys, length, wanted));
  int64_t count = 0;
  for (int64_t first = 0; first < length; first += kN) {
    const int64_t lanes = std::min(kN, length - first);
    uint8_t bytes[8]{};
    hn::StoreMaskBits(d, hn::Lt(bar, load(keys + first, lanes)), bytes);
    const uint32_t beaten = bytes[0] | (uint32_t{bytes[1]} << 8);
    for (uint32_t rest = ~beaten & ((1U << lanes) - 1); rest != 0; rest &= rest - 1) {
      const int64_t index = first + std::countr_zero(rest);
      entries[count++] = (uint64_t{keys[index]} << 32) | static_cast<uint64_t>(index);
    }
  }
  if (count > kMostNetworkEntries) {
    std::nth_element(entries, entries + wanted, entries + count);
    count = wanted;
  }
  sort_keys(entries, count);
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(sort_row);
HWY_EXPORT(find_first_entries);

void sort_values(const LaunchContext& context, const Tensor& x, bool descending,
                 const Tensor& sorted) {
  const int64_t length = x.dim(1);
  const float* const from = x.data<float>();
  auto* const to = sorted.mutable_data<float>();
  context.parallel_for(
      x.dim(0), ceil_divide(kGrainElements / 4, length), [&](int64_t begin, int64_t end) {
        const Scratch<uint32_t> keys(length + kNetworkPadding);
        for (int64_t at = begin * length; at < end * length; at += length) {
          HWY_DYNAMIC_DISPATCH(sort_row)(from + at, length, descending, keys.data(), to + at);
        }
      });
}

}  // namespace

REGISTER_HELPER(helpers::sort_values, cpu, sort_values);

void first_entries(const float* row, int64_t length, int64_t wanted, bool descending,
                   uint32_t* keys, uint64_t* entries) {
  HWY_DYNAMIC_DISPATCH(find_first_entries)(row, length, wanted, descending, keys, entries);
}

}  // namespace ndops::cpu
#endif
