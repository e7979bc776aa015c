// Compares 64 pixels at a time, into a word with a bit a pixel. Included once a SIMD target.

#if defined(NDOPS_PIXEL_MASKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NDOPS_PIXEL_MASKS_INL_H
#undef NDOPS_PIXEL_MASKS_INL_H
#else
#define NDOPS_PIXEL_MASKS_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Bit i tells whether `test` holds for lane i of `a` and `b`, over 64 elements of each.
template <class T, class Test>
HWY_INLINE uint64_t test_64(const T* a, const T* b, const Test& test) {
  const hn::ScalableTag<T> d;
  uint64_t word = 0;
  for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
    uint64_t bits = 0;
    hn::StoreMaskBits(d, test(d, hn::LoadU(d, a + i), hn::LoadU(d, b + i)),
                      reinterpret_cast<uint8_t*>(&bits));
    word |= bits << i;
  }
  return word;
}

// A kind of pixel says which pixels are foreground and which are equal. Equality matters only
// where one of the two is foreground.

/// Integers, by size alone, and native floats: there NaN differs from all, and -0 is zero.
template <class T>
struct NumberPixels {
  using Element = T;

  static HWY_INLINE uint64_t foreground(const T* a) {
    return ~test_64(a, a, [](auto d, auto x, auto) HWY_ATTR { return hn::Eq(x, hn::Zero(d)); });
  }
  static HWY_INLINE uint64_t equal(const T* a, const T* b) {
    return test_64(a, b, [](auto, auto x, auto y) HWY_ATTR { return hn::Eq(x, y); });
  }
};

/// Any non-zero byte is true.
struct BoolPixels : NumberPixels<uint8_t> {
  static HWY_INLINE uint64_t equal(const uint8_t* a, const uint8_t* b) {
    return foreground(a) & foreground(b);
  }
};

/// 16-bit floats by their bits: magnitudes above that of infinity are NaN.
template <int16_t Infinity>
struct HalfPixels {
  using Element = int16_t;

  static HWY_INLINE uint64_t foreground(const int16_t* a) { return above(a, 0); }
  static HWY_INLINE uint64_t equal(const int16_t* a, const int16_t* b) {
    return NumberPixels<int16_t>::equal(a, b) & ~above(a, Infinity);
  }

 private:
  static HWY_INLINE uint64_t above(const int16_t* a, int16_t magnitude) {
    return test_64(a, a, [=](auto d, auto x, auto) HWY_ATTR {
      return hn::Gt(hn::And(x, hn::Set(d, int16_t{0x7fff})), hn::Set(d, magnitude));
    });
  }
};

}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
