#include <array>

#include "core/slots/normalize_image.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"
#include "helpers_cuda/kernels/pack.cuh"

namespace ndops::cuda {
namespace {

using Floats = Pack<float>;
constexpr int kPixels = Floats::kSize;

/// A thread takes four pixels of one image: as many packs in and out as there are channels.
template <class T, int Channels>
__global__ void normalize_packs(const T* __restrict__ images, int64_t count, Divider packs,
                                int64_t area, ChannelScaling scaling, bool planar,
                                float* __restrict__ result) {
  using Samples = Pack<T, kPixels>;
  for (const int64_t item : thread_items(count)) {
    const auto [image, pack] = packs.divide(item);
    const int64_t origin = image * area * Channels;
    const int64_t first = pack * kPixels;
    Samples given[Channels];
#pragma unroll
    for (int k = 0; k < Channels; ++k) {
      const int64_t start = first * Channels + k * kPixels;
      given[k] = Samples::load_some(images + origin + start, area * Channels - start);
    }
    const auto sample = [&](int index) { return given[index / kPixels][index % kPixels]; };
    const auto value = [&](int pixel, int c) {
      const int at = pixel * Channels;
      const float x = scaling.reverses ? sample(at + Channels - 1 - c) : sample(at + c);
      return x * scaling.factors[c] + scaling.offsets[c];
    };
#pragma unroll
    for (int k = 0; k < Channels; ++k) {
      Floats made;
#pragma unroll
      for (int i = 0; i < kPixels; ++i) {
        const int index = k * kPixels + i;
        made[i] = planar ? value(i, k) : value(index / Channels, index % Channels);
      }
      const int64_t start = planar ? k * area + first : first * Channels + k * kPixels;
      made.store_some(result + origin + start, planar ? area - first : area * Channels - start);
    }
  }
}

void normalize_image(const LaunchContext& context, const Tensor& images,
                     const ChannelScaling& scaling, bool planar, const Tensor& result) {
  const int64_t area = images.dim(1) * images.dim(2);
  const int64_t packs = ceil_divide(area, kPixels);
  const int64_t count = images.dim(0) * packs;
  dispatch<kPixelTypes>(images.dtype(), [&]<class T>() {
    const std::array kernels{normalize_packs<T, 1>, normalize_packs<T, 2>, normalize_packs<T, 3>,
                             normalize_packs<T, 4>};
    launch(context, thread_for_each(count), kernels[images.dim(3) - 1], images.data<T>(), count,
           Divider(packs), area, scaling, planar, result.mutable_data<float>());
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::normalize_image, normalize_image);

}  // namespace ndops::cuda
