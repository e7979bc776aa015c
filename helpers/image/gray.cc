#include "core/luma.h"
#include "core/slots/image.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

/// With the channel count a constant, the compiler vectorises the interleaved loads.
template <class T, int Channels>
HWY_FLATTEN void gray_pixels(const T* HWY_RESTRICT pixels, T* HWY_RESTRICT gray, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    gray[i] = luma(pixels[i * Channels], pixels[i * Channels + 1], pixels[i * Channels + 2]);
  }
}

void gray_range(const Tensor& images, const Tensor& gray, int64_t begin, int64_t end) {
  const int64_t channels = images.dim(-1);
  dispatch<kColorTypes>(images.dtype(), [&]<class T>() {
    const auto convert = channels == 3 ? gray_pixels<T, 3> : gray_pixels<T, 4>;
    convert(images.data<T>() + begin * channels, gray.mutable_data<T>() + begin, end - begin);
  });
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(gray_range);

void rgb_to_gray(const LaunchContext& context, const Tensor& images, const Tensor& gray) {
  constexpr int64_t kGrainPixels = 16 << 10;
  context.parallel_for(gray.size(), kGrainPixels, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(gray_range)(images, gray, begin, end);
  });
}

}  // namespace

REGISTER_HELPER(helpers::rgb_to_gray, cpu, rgb_to_gray);

}  // namespace ndops::cpu
#endif
