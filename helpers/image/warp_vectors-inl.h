// warp_pixel() for a vector of pixels in a row. Included once a SIMD target.

#if defined(NDOPS_WARP_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NDOPS_WARP_VECTORS_INL_H
#undef NDOPS_WARP_VECTORS_INL_H
#else
#define NDOPS_WARP_VECTORS_INL_H
#endif

#include "core/warping.h"
#include "helpers/image/pixel_vectors-inl.h"
#include "helpers/prefetch.h"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {

using FloatTag = hn::ScalableTag<float>;
using WordTag = hn::ScalableTag<int32_t>;
using Floats = hn::Vec<FloatTag>;
using Words = hn::Vec<WordTag>;
using Flags = hn::Mask<FloatTag>;

inline constexpr int kWarpLanes = hn::MaxLanes(FloatTag());

HWY_INLINE Floats all(float value) {
  return hn::Set(FloatTag(), value);
}

/// Adding 2^23 leaves the nearest whole number in a float's low bits, if it is from 0 to 2^22.
HWY_INLINE Words in_low_bits(Floats x) {
  return hn::BitCast(WordTag(), x + all(1 << 23));
}

HWY_INLINE Words as_index(Floats x) {
  return in_low_bits(x) & hn::Set(WordTag(), (1 << 23) - 1);
}

/// As WarpTaps.
template <int Taps>
struct TapVectors {
  HWY_INLINE explicit TapVectors(Floats coordinate) {
    const Floats place =
        hn::IfThenElse(coordinate > all(-kLongestWarpSide),
                       hn::Min(coordinate, all(kLongestWarpSide)), all(-kLongestWarpSide));
    const Floats whole = Taps == 1 ? hn::Round(place) : hn::Floor(place);
    first = Taps == 4 ? whole - all(1) : whole;
    if constexpr (Taps == 1) {
      weight[0] = all(1);
    } else {
      const Floats t = place - whole;
      const Floats rest = all(1) - t;
      weight[0] = Taps == 2 ? rest : all(kWarpCubic) * t * rest * rest;
      weight[Taps - 1] = Taps == 2 ? t : all(kWarpCubic) * t * rest * t;
      if constexpr (Taps == 4) {
        weight[1] = near(t);
        weight[2] = near(rest);
      }
    }
  }

  HWY_INLINE static Floats near(Floats d) {
    return (all(kWarpCubic + 2) * d - all(kWarpCubic + 3)) * d * d + all(1);
  }
  HWY_INLINE Flags first_within(int low, int high) const {
    return hn::And(first >= all(low), first <= all(high));
  }
  HWY_INLINE Words folded(int tap, const WarpAxis& axis) const {
    const Floats index = first + all(tap);
    if (axis.period == 0) {
      return as_index(hn::Clamp(index, all(0), all(axis.size - 1)));
    }
    const Floats within = index - all(axis.period) * hn::Floor(index / all(axis.period));
    return as_index(hn::Min(within, all(axis.turn) - within));
  }

  Floats first;
  Floats weight[Taps];
};

/// Reads a picture of fewer than 2^31 samples, whose rows have at least 4.
template <class T, int Channels, int Taps>
class VectorWarper {
 public:
  VectorWarper(const T* image, const WarpSource& source, const Projection& projection)
      : image_(image),
        source_(source),
        projection_(projection),
        pitch_(source.columns.size * Channels) {}

  HWY_INLINE void warp(int x, int y, T* result) const {
    const Floats xs = hn::Iota(FloatTag(), 0) + all(x);
    Floats source_x = coordinate(0, xs, y);
    Floats source_y = coordinate(1, xs, y);
    if (!projection_.is_affine()) {
      source_x = source_x / coordinate(2, xs, y);
      source_y = source_y / coordinate(2, xs, y);
    }
    const TapVectors<Taps> across(source_x);
    const TapVectors<Taps> down(source_y);
    // A word of bytes may reach into the next row, so there must be one.
    const Flags inside = hn::And(across.first_within(0, source_.columns.size - Taps),
                                 down.first_within(0, source_.rows.size - Taps - kIsBytes));
    Floats sums[Channels];
    if (hn::AllTrue(FloatTag(), inside)) {
      if constexpr (kIsBytes && Taps == 1) {
        return store_words(words_at(0, starts_of(across, down)), result);
      }
      blend_inside(across, down, sums);
    } else {
      const Floats largest = all(std::numeric_limits<float>::max());
      Flags found = hn::And(hn::Abs(source_x) <= largest, hn::Abs(source_y) <= largest);
      if (source_.fills_border) {
        found = hn::And(found, hn::And(across.first_within(1 - Taps, source_.columns.size - 1),
                                       down.first_within(1 - Taps, source_.rows.size - 1)));
      }
      for (Floats& sum : sums) sum = all(0);
      if (!hn::AllFalse(FloatTag(), found)) blend_anywhere(across, down, sums);
      for (int c = 0; c < Channels; ++c) {
        sums[c] = hn::IfThenElse(found, sums[c], all(source_.fill[c]));
      }
    }
    store(sums, result);
  }

  /// Asks for the source of the vector at (x, y). Hardware prefetchers lose a path that slants.
  HWY_INLINE void foresee(int x, int y) const {
    const auto at = [&](int axis) {
      return projection_.slope(axis) * x + projection_.start(axis, y);
    };
    const float scale = 1 / at(2);
    const float column = at(0) * scale;
    const float row = at(1) * scale;
    if (column >= 0 && column < source_.columns.size && row >= 0 && row < source_.rows.size) {
      const T* const first =
          image_ + static_cast<int>(row) * pitch_ + static_cast<int>(column) * Channels;
      prefetch<kWarpLanes * Channels * sizeof(T)>(first, 0);
    }
  }

 private:
  static constexpr bool kIsBytes = sizeof(T) == 1;

  HWY_INLINE Floats coordinate(int axis, Floats xs, int y) const {
    return all(projection_.slope(axis)) * xs + all(projection_.start(axis, y));
  }

  HWY_INLINE Words words_at(int offset, Words starts) const {
    return hn::GatherOffset(WordTag(), reinterpret_cast<const int32_t*>(image_ + offset), starts);
  }

  HWY_INLINE static Floats byte_of(Words words, int byte) {
    return hn::ConvertTo(FloatTag(), hn::ShiftRightSame(words, 8 * byte) & hn::Set(WordTag(), 255));
  }

  HWY_INLINE Words starts_of(const TapVectors<Taps>& across, const TapVectors<Taps>& down) const {
    return as_index(down.first) * hn::Set(WordTag(), pitch_) +
           as_index(across.first) * hn::Set(WordTag(), Channels);
  }

  /// The taps of a row are neighbouring samples, so one gather brings four bytes of them.
  HWY_INLINE void blend_inside(const TapVectors<Taps>& across, const TapVectors<Taps>& down,
                               Floats (&sums)[Channels]) const {
    constexpr int kSamples = Taps * Channels;
    const Words starts = starts_of(across, down);
#pragma GCC unroll 4
    for (int j = 0; j < Taps; ++j) {
      Floats row_sums[Channels];
      Words words = hn::Zero(WordTag());
#pragma GCC unroll 16
      for (int k = 0; k < kSamples; ++k) {
        Floats value;
        if constexpr (kIsBytes) {
          if (k % 4 == 0) words = words_at(j * pitch_ + k, starts);
          value = byte_of(words, k % 4);
        } else {
          value = hn::GatherIndex(FloatTag(), image_ + j * pitch_ + k, starts);
        }
        const Floats term = across.weight[k / Channels] * value;
        row_sums[k % Channels] = k < Channels ? term : row_sums[k % Channels] + term;
      }
      for (int c = 0; c < Channels; ++c) {
        sums[c] = j == 0 ? down.weight[j] * row_sums[c] : sums[c] + down.weight[j] * row_sums[c];
      }
    }
  }

  /// Adds to `sums`.
  HWY_INLINE void blend_anywhere(const TapVectors<Taps>& across, const TapVectors<Taps>& down,
                                 Floats (&sums)[Channels]) const {
    Words columns[Taps];
    for (int i = 0; i < Taps; ++i) {
      columns[i] = across.folded(i, source_.columns) * hn::Set(WordTag(), Channels);
    }
#pragma GCC unroll 1
    for (int j = 0; j < Taps; ++j) {
      const Words row = down.folded(j, source_.rows) * hn::Set(WordTag(), pitch_);
      Floats row_sums[Channels];
      for (Floats& sum : row_sums) sum = all(0);
#pragma GCC unroll 1
      for (int i = 0; i < Taps; ++i) {
        Floats values[Channels];
        read_pixels(row + columns[i], values);
        const Flags inside = hn::And(across.first_within(-i, source_.columns.size - 1 - i),
                                     down.first_within(-j, source_.rows.size - 1 - j));
        for (int c = 0; c < Channels; ++c) {
          if (source_.fills_border) {
            values[c] = hn::IfThenElse(inside, values[c], all(source_.fill[c]));
          }
          row_sums[c] += across.weight[i] * values[c];
        }
      }
      for (int c = 0; c < Channels; ++c) sums[c] += down.weight[j] * row_sums[c];
    }
  }

  HWY_INLINE void read_pixels(Words starts, Floats (&values)[Channels]) const {
    if constexpr (kIsBytes) {
      // At the picture's end, a word starts early and is shifted down.
      const Words safe = hn::Min(starts, hn::Set(WordTag(), source_.rows.size * pitch_ - 4));
      const Words words = words_at(0, safe) >> hn::ShiftLeft<3>(starts - safe);
      for (int c = 0; c < Channels; ++c) values[c] = byte_of(words, c);
    } else {
      for (int c = 0; c < Channels; ++c)
        values[c] = hn::GatherIndex(FloatTag(), image_ + c, starts);
    }
  }

  /// Each word starts with a pixel's bytes.
  HWY_INLINE static void store_words(Words words, T* result) {
    const hn::Repartition<uint8_t, WordTag> bytes;
    if constexpr (Channels == 1) {
      const auto low =
          hn::BitCast(hn::RebindToUnsigned<WordTag>(), words & hn::Set(WordTag(), 255));
      hn::StoreU(hn::U8FromU32(low), hn::Rebind<uint8_t, WordTag>(), result);
    } else if constexpr (Channels == 4) {
      hn::StoreU(hn::BitCast(bytes, words), bytes, result);
    } else {
      // Close the gaps within each 16 bytes, and then between them.
      alignas(16) static constexpr uint8_t kBytes[16] = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
      static constexpr int32_t kWords[16] = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
      const Words closed = hn::BitCast(
          WordTag(),
          hn::TableLookupBytes(hn::BitCast(bytes, words), hn::LoadDup128(bytes, kBytes)));
      const Words order = hn::LoadU(WordTag(), kWords) & hn::Set(WordTag(), kWarpLanes - 1);
      const auto packed =
          hn::BitCast(bytes, hn::TableLookupLanes(closed, hn::IndicesFromVec(WordTag(), order)));
      const hn::Half<decltype(bytes)> half;
      const hn::Half<decltype(half)> quarter;
      hn::StoreU(hn::LowerHalf(half, packed), half, result);
      hn::StoreU(hn::LowerHalf(quarter, hn::UpperHalf(half, packed)), quarter,
                 result + 2 * kWarpLanes);
    }
  }

  HWY_INLINE static void store(const Floats (&sums)[Channels], T* result) {
    if constexpr (kIsBytes) {
      Words words = hn::Zero(WordTag());
      for (int c = 0; c < Channels; ++c) {
        // Only cubic overshoots.
        const Words whole = in_low_bits(Taps == 4 ? hn::Clamp(sums[c], all(0), all(255)) : sums[c]);
        words = c == 0 ? whole & hn::Set(WordTag(), 255) : words | hn::ShiftLeftSame(whole, 8 * c);
      }
      store_words(words, result);
    } else {
      store_pixels(sums, FloatTag(), result);
    }
  }

  const T* image_;
  WarpSource source_;
  Projection projection_;
  int pitch_;
};

}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
