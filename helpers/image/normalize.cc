#include <algorithm>
#include <array>

#include "core/slots/normalize_image.h"
#include "helpers/image/pixel_ranges.h"
#include "helpers/prefetch.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "helpers/image/pixel_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

/// `plane` is the distance between the result's channels, or 0 if they are interleaved.
template <class T, int Channels>
void normalize_run(const T* pixels, int64_t count, const ChannelScaling scaling, int64_t plane,
                   float* result) {
  const hn::ScalableTag<float> floats;
  const hn::Rebind<T, decltype(floats)> samples;
  constexpr int64_t kLanes = hn::MaxLanes(floats);
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    hn::Vec<decltype(samples)> given[Channels];
    hn::Vec<decltype(floats)> made[Channels];
    load_pixels(samples, pixels + i * Channels, given);
    for (int c = 0; c < Channels; ++c) {
      const auto x = as_floats(floats, scaling.reverses ? given[Channels - 1 - c] : given[c]);
      made[c] = x * hn::Set(floats, scaling.factors[c]) + hn::Set(floats, scaling.offsets[c]);
    }
    if (plane == 0) {
      prefetch<kLanes * Channels * sizeof(float)>(result + i * Channels);
      store_pixels(made, floats, result + i * Channels);
      continue;
    }
    for (int c = 0; c < Channels; ++c) {
      prefetch<1>(result + c * plane + i, kPrefetchBytes / Channels);
      hn::StoreU(made[c], floats, result + c * plane + i);
    }
  }
  for (; i < count; ++i) {
    for (int c = 0; c < Channels; ++c) {
      const float x = pixels[i * Channels + (scaling.reverses ? Channels - 1 - c : c)];
      result[plane == 0 ? i * Channels + c : c * plane + i] =
          x * scaling.factors[c] + scaling.offsets[c];
    }
  }
}

void normalize_range(const Tensor& images, const ChannelScaling& scaling, bool planar,
                     const Tensor& result, int64_t begin, int64_t end) {
  const int64_t area = images.dim(1) * images.dim(2);
  const int64_t channels = images.dim(3);
  dispatch<kPixelTypes>(images.dtype(), [&]<class T>() {
    constexpr std::array kRuns{normalize_run<T, 1>, normalize_run<T, 2>, normalize_run<T, 3>,
                               normalize_run<T, 4>};
    while (begin < end) {
      const int64_t inside = begin % area;
      const int64_t count = std::min(end - begin, area - inside);
      const int64_t target = planar ? (begin - inside) * channels + inside : begin * channels;
      kRuns[channels - 1](images.data<T>() + begin * channels, count, scaling, planar ? area : 0,
                          result.mutable_data<float>() + target);
      begin += count;
    }
  });
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(normalize_range);

void normalize_image(const LaunchContext& context, const Tensor& images,
                     const ChannelScaling& scaling, bool planar, const Tensor& result) {
  for_aligned_ranges(context, images.size() / images.dim(3), [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(normalize_range)(images, scaling, planar, result, begin, end);
  });
}

}  // namespace

REGISTER_HELPER(helpers::normalize_image, cpu, normalize_image);

}  // namespace ndops::cpu
#endif
