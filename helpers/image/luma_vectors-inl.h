// The colour models that are linear in bytes are written out in 16-bit lanes, where the compiler
// would take
// 32. Factors are split into a high and a low part, which changes no result. Included once a SIMD
// target.

#if defined(NDOPS_LUMA_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NDOPS_LUMA_VECTORS_INL_H
#undef NDOPS_LUMA_VECTORS_INL_H
#else
#define NDOPS_LUMA_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include "core/color_models.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using ShortTag = hn::ScalableTag<int16_t>;
using Shorts = hn::Vec<ShortTag>;

HWY_INLINE Shorts shorts(int value) {
  return hn::Set(ShortTag(), static_cast<int16_t>(value));
}

template <class Model>
HWY_INLINE Shorts luma_of(const Shorts (&rgb)[3]) {
  constexpr LumaWeights kWeights = Model::luma_weights();
  constexpr int kLowBits = kWeights.bits - 8;
  Shorts high = shorts(128);
  Shorts low = shorts(0);
  for (int c = 0; c < 3; ++c) {
    high += rgb[c] * shorts(kWeights.of[c] >> kLowBits);
    low += rgb[c] * shorts(kWeights.of[c] % (1 << kLowBits));
  }
  // The sum takes the sign bit too.
  return hn::ShiftRight<8>(high + hn::ShiftRight<kLowBits>(low)) & shorts(255);
}

/// YcbcrModel::whole(x * factor).
HWY_INLINE Shorts times(Shorts x, int factor) {
  return hn::MulFixedPoint15(x + x, shorts(factor));
}

/// Grey only encodes, and only into x[0].
template <class Model, bool Encodes>
HWY_INLINE void recode_shorts(Shorts (&x)[3]) {
  if constexpr (std::is_same_v<Model, GrayModel>) {
    x[0] = luma_of<Model>(x);
  } else if constexpr (Encodes) {
    const Shorts y = luma_of<Model>(x);
    x[1] = times(x[2] - y, Model::kToCb) + shorts(128);
    x[2] = times(x[0] - y, Model::kToCr) + shorts(128);
    x[0] = y;
  } else {
    const Shorts y = x[0];
    const Shorts blue = x[1] - shorts(128);
    const Shorts red = x[2] - shorts(128);
    const Shorts high =
        red * shorts(Model::kCrToGreen / 128) + blue * shorts(Model::kCbToGreen / 128);
    const Shorts low =
        red * shorts(Model::kCrToGreen % 128) + blue * shorts(Model::kCbToGreen % 128);
    x[0] = y + times(red, Model::kCrToRed);
    x[1] = y + hn::ShiftRight<7>(high + hn::ShiftRight<7>(low) + shorts(64));
    x[2] = y + times(blue, Model::kCbToBlue);
  }
}

}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
