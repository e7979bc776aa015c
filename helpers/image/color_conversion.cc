// Pixels are split into planes a block at a time, so that the shared scalar code vectorises and a
// change in the order of channels is only a change of pointers.

#include "core/slots/color_conversion.h"

#include <algorithm>
#include <array>

#include "core/compositing.h"
#include "helpers/image/pixel_ranges.h"
#include "helpers/prefetch.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "helpers/image/luma_vectors-inl.h"
#include "helpers/image/pixel_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

/// Loops over planes always take a whole block, so they need no code for a remainder.
constexpr int kColorBlock = 256;

template <class T>
struct alignas(64) Planes {
  T of[4][kColorBlock] = {};
};

template <class T>
using PlanePointers = std::array<const T*, 4>;

template <class T, int Channels>
HWY_INLINE void split_as(const T* pixels, int64_t count, Planes<T>& planes) {
  const hn::ScalableTag<T> tag;
  constexpr int64_t kLanes = hn::MaxLanes(tag);
  int64_t i = 0;
  for (; kLanes > 1 && i + kLanes <= count; i += kLanes) {
    hn::Vec<decltype(tag)> channels[Channels];
    prefetch<kLanes * Channels * sizeof(T)>(pixels + i * Channels);
    load_pixels(tag, pixels + i * Channels, channels);
    for (int c = 0; c < Channels; ++c) hn::StoreU(channels[c], tag, planes.of[c] + i);
  }
  for (; i < count; ++i) {
    for (int c = 0; c < Channels; ++c) planes.of[c][i] = pixels[i * Channels + c];
  }
}

template <class T>
HWY_NOINLINE void split(const T* pixels, int channels, int64_t count, Planes<T>& planes) {
  if (channels == 1) std::copy_n(pixels, count, planes.of[0]);
  if (channels == 3) split_as<T, 3>(pixels, count, planes);
  if (channels == 4) split_as<T, 4>(pixels, count, planes);
}

template <class T, int Channels>
HWY_INLINE void merge_as(const PlanePointers<T> planes, int64_t count, T* pixels) {
  const hn::ScalableTag<T> tag;
  constexpr int64_t kLanes = hn::MaxLanes(tag);
  int64_t i = 0;
  for (; kLanes > 1 && i + kLanes <= count; i += kLanes) {
    hn::Vec<decltype(tag)> channels[Channels];
    for (int c = 0; c < Channels; ++c) channels[c] = hn::LoadU(tag, planes[c] + i);
    prefetch<kLanes * Channels * sizeof(T)>(pixels + i * Channels);
    store_pixels(channels, tag, pixels + i * Channels);
  }
  for (; i < count; ++i) {
    for (int c = 0; c < Channels; ++c) pixels[i * Channels + c] = planes[c][i];
  }
}

template <class T>
HWY_NOINLINE void merge(const PlanePointers<T>& planes, int channels, int64_t count, T* pixels) {
  if (channels == 1) merge_as<T, 1>(planes, count, pixels);
  if (channels == 3) merge_as<T, 3>(planes, count, pixels);
  if (channels == 4) merge_as<T, 4>(planes, count, pixels);
}

template <class Model, bool Encodes>
HWY_NOINLINE void recode_bytes(const PlanePointers<uint8_t> planes, Planes<uint8_t>& result) {
  const hn::Rebind<uint8_t, ShortTag> bytes;
  constexpr int kMade = std::is_same_v<Model, GrayModel> ? 1 : 3;
  for (size_t i = 0; i < kColorBlock; i += hn::Lanes(bytes)) {
    Shorts x[3];
    for (int c = 0; c < 3; ++c) x[c] = hn::PromoteTo(ShortTag(), hn::LoadU(bytes, planes[c] + i));
    recode_shorts<Model, Encodes>(x);
    for (int c = 0; c < kMade; ++c) hn::StoreU(hn::DemoteTo(bytes, x[c]), bytes, result.of[c] + i);
  }
}

template <class Model, bool Encodes, class T>
HWY_NOINLINE HWY_FLATTEN void recode(const T* HWY_RESTRICT a, const T* HWY_RESTRICT b,
                                     const T* HWY_RESTRICT c, Planes<T>* HWY_RESTRICT result) {
  for (int i = 0; i < kColorBlock; ++i) {
    const Color<T> given{a[i], b[i], c[i]};
    const Color<T> made = Encodes ? Model::encode(given) : Model::decode(given);
    result->of[0][i] = made.a;
    result->of[1][i] = made.b;
    result->of[2][i] = made.c;
  }
}

template <bool Encodes, class T>
void recode(ColorModel model, PlanePointers<T>& planes, Planes<T>& room) {
  with_model(model, [&]<class Model>(Model) {
    constexpr bool kIsLinear = requires { Model::luma_weights(); };
    if constexpr (kIsLinear && sizeof(T) == 1 && HWY_TARGET != HWY_SCALAR) {
      recode_bytes<Model, Encodes>(planes, room);
    } else {
      recode<Model, Encodes>(planes[0], planes[1], planes[2], &room);
    }
    std::copy_n(room.of, 3, planes.begin());
  });
}

void convert_range(const Tensor& source, const PixelFormat& from, const Tensor& alpha,
                   const PixelFormat& to, const Tensor& result, int64_t begin, int64_t end) {
  dispatch<kPixelTypes>(source.dtype(), [&]<class T>() {
    const T* const pixels = source.data<T>();
    const T* const alphas = alpha.defined() ? alpha.data<T>() : nullptr;
    T* const target = result.mutable_data<T>();
    Planes<T> given;
    Planes<T> decoded;
    Planes<T> encoded;
    std::fill_n(given.of[3], kColorBlock, kWhite<T>);
    for (int64_t first = begin; first < end; first += kColorBlock) {
      const int64_t count = std::min<int64_t>(kColorBlock, end - first);
      split(pixels + first * from.channels, from.channels, count, given);
      PlanePointers<T> components{};
      for (int c = 0; c < 3; ++c) components[c] = given.of[from.places[c]];
      if (from.model != to.model) {
        if (from.model != ColorModel::gray) recode<false>(from.model, components, decoded);
        recode<true>(to.model, components, encoded);
      }
      PlanePointers<T> channels{};
      for (int c = 0; c < std::min(to.channels, 3); ++c) channels[to.places[c]] = components[c];
      channels[3] = alphas != nullptr ? alphas + first : given.of[3];
      merge(channels, to.channels, count, target + first * to.channels);
    }
  });
}

template <class T>
HWY_NOINLINE HWY_FLATTEN void lay_over(const Planes<T>* HWY_RESTRICT front, bool is_opaque,
                                       Planes<T>* HWY_RESTRICT back) {
  if (is_opaque) {
    for (int c = 0; c < 3; ++c) {
      for (int i = 0; i < kColorBlock; ++i) {
        back->of[c][i] = over_opaque(front->of[c][i], front->of[3][i], back->of[c][i]);
      }
    }
    return;
  }
  for (int i = 0; i < kColorBlock; ++i) {
    const Overlap<T> overlap(front->of[3][i], back->of[3][i]);
    for (int c = 0; c < 3; ++c) back->of[c][i] = overlap.mix(front->of[c][i], back->of[c][i]);
    back->of[3][i] = overlap.alpha();
  }
}

void composite_range(const Tensor& background, const Tensor& foreground, const Tensor& result,
                     int64_t begin, int64_t end) {
  const int channels = static_cast<int>(result.dim(-1));
  dispatch<kPixelTypes>(result.dtype(), [&]<class T>() {
    Planes<T> front;
    Planes<T> back;
    for (int64_t first = begin; first < end; first += kColorBlock) {
      const int64_t count = std::min<int64_t>(kColorBlock, end - first);
      split(foreground.data<T>() + first * 4, 4, count, front);
      split(background.data<T>() + first * channels, channels, count, back);
      lay_over(&front, channels == 3, &back);
      merge<T>({back.of[0], back.of[1], back.of[2], back.of[3]}, channels, count,
               result.mutable_data<T>() + first * channels);
    }
  });
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(convert_range);
HWY_EXPORT(composite_range);

void convert_color(const LaunchContext& context, const Tensor& source, const PixelFormat& from,
                   const Tensor& alpha, const PixelFormat& to, const Tensor& result) {
  for_aligned_ranges(context, result.size() / to.channels, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(convert_range)(source, from, alpha, to, result, begin, end);
  });
}

void alpha_composite(const LaunchContext& context, const Tensor& background,
                     const Tensor& foreground, const Tensor& result) {
  for_aligned_ranges(context, foreground.size() / 4, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(composite_range)(background, foreground, result, begin, end);
  });
}

}  // namespace

REGISTER_HELPER(helpers::convert_color, cpu, convert_color);
REGISTER_HELPER(helpers::alpha_composite, cpu, alpha_composite);

}  // namespace ndops::cpu
#endif
