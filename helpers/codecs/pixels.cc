// Plain loops, compiled once a SIMD target: interleaved channels vectorise only with the byte
// shuffles that the baseline lacks.

#include "helpers/codecs/pixels.h"

#include <array>
#include <limits>

#include "core/luma.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::codecs::HWY_NAMESPACE {
namespace {

template <class T, int From, int To>
void remap(const std::byte* source, std::byte* target, int64_t count) {
  const T* __restrict in = reinterpret_cast<const T*>(source);
  T* __restrict out = reinterpret_cast<T*>(target);
  for (int64_t i = 0; i < count; ++i, in += From, out += To) {
    if constexpr (To >= 3) {
      for (int c = 0; c < 3; ++c) out[c] = in[From >= 3 ? c : 0];
    } else if constexpr (From >= 3) {
      out[0] = luma(in[0], in[1], in[2]);
    } else {
      out[0] = in[0];
    }
    if constexpr (To % 2 == 0) {
      out[To - 1] = From % 2 == 0 ? in[From - 1] : std::numeric_limits<T>::max();
    }
  }
}

template <class T, int From>
constexpr std::array kRemapFrom{remap<T, From, 1>, remap<T, From, 2>, remap<T, From, 3>,
                                remap<T, From, 4>};
template <class T>
constexpr std::array kRemap{kRemapFrom<T, 1>, kRemapFrom<T, 2>, kRemapFrom<T, 3>, kRemapFrom<T, 4>};

void remap_any(DType dtype, const std::byte* source, int source_channels, std::byte* target,
               int target_channels, int64_t count) {
  const auto& table = dtype == DType::uint8 ? kRemap<uint8_t> : kRemap<uint16_t>;
  table[source_channels - 1][target_channels - 1](source, target, count);
}

void apply_inks(const uint8_t* __restrict cmyk, uint8_t* __restrict rgb, int64_t count) {
  for (int64_t i = 0; i < count; ++i, cmyk += 4, rgb += 3) {
    const unsigned brightness = cmyk[3];
    for (int c = 0; c < 3; ++c) rgb[c] = (cmyk[c] * brightness + 127) / 255;
  }
}

}  // namespace
}  // namespace ndops::codecs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::codecs {

HWY_EXPORT(remap_any);
HWY_EXPORT(apply_inks);

void rescale_samples(DType source_dtype, const std::byte* source, std::byte* target,
                     int64_t count) {
  if (source_dtype == DType::uint8) {
    const auto* narrow = reinterpret_cast<const uint8_t*>(source);
    auto* wide = reinterpret_cast<uint16_t*>(target);
    for (int64_t i = 0; i < count; ++i) wide[i] = narrow[i] * 257;
  } else {
    const auto* wide = reinterpret_cast<const uint16_t*>(source);
    auto* narrow = reinterpret_cast<uint8_t*>(target);
    for (int64_t i = 0; i < count; ++i) narrow[i] = wide[i] >> 8;
  }
}

void remap_channels(DType dtype, const std::byte* source, int source_channels, std::byte* target,
                    int target_channels, int64_t count) {
  HWY_DYNAMIC_DISPATCH(remap_any)(dtype, source, source_channels, target, target_channels, count);
}

void inverted_cmyk_to_rgb(const uint8_t* cmyk, uint8_t* rgb, int64_t count) {
  HWY_DYNAMIC_DISPATCH(apply_inks)(cmyk, rgb, count);
}

}  // namespace ndops::codecs
#endif
