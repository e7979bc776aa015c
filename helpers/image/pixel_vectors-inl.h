// Between interleaved pixels and a vector a channel. Included once a SIMD target.

#if defined(NDOPS_PIXEL_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NDOPS_PIXEL_VECTORS_INL_H
#undef NDOPS_PIXEL_VECTORS_INL_H
#else
#define NDOPS_PIXEL_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D, int Channels>
HWY_INLINE void load_pixels(D tag, const hn::TFromD<D>* pixels, hn::Vec<D> (&v)[Channels]) {
  if constexpr (Channels == 1) v[0] = hn::LoadU(tag, pixels);
  if constexpr (Channels == 2) hn::LoadInterleaved2(tag, pixels, v[0], v[1]);
  if constexpr (Channels == 3) hn::LoadInterleaved3(tag, pixels, v[0], v[1], v[2]);
  if constexpr (Channels == 4) hn::LoadInterleaved4(tag, pixels, v[0], v[1], v[2], v[3]);
}

template <class D, int Channels>
HWY_INLINE void store_pixels(const hn::Vec<D> (&v)[Channels], D tag, hn::TFromD<D>* pixels) {
  if constexpr (Channels == 1) hn::StoreU(v[0], tag, pixels);
  if constexpr (Channels == 2) hn::StoreInterleaved2(v[0], v[1], tag, pixels);
  if constexpr (Channels == 3) hn::StoreInterleaved3(v[0], v[1], v[2], tag, pixels);
  if constexpr (Channels == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], tag, pixels);
}

/// Takes a vector of float or of uint8.
template <class D, class V>
HWY_INLINE hn::Vec<D> as_floats(D floats, V values) {
  if constexpr (std::is_same_v<V, hn::Vec<D>>) {
    return values;
  } else {
    return hn::ConvertTo(floats, hn::PromoteTo(hn::RebindToSigned<D>(), values));
  }
}

}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
