#include "core/luma.h"
#include "core/slots/image.h"
#include "helpers_cuda/kernels/launch.cuh"
#include "helpers_cuda/kernels/pack.cuh"

namespace ndops::cuda {
namespace {

/// A pack of greys comes from as many packs of samples as there are channels.
template <class T, int Channels>
__global__ void gray_packs(const T* __restrict__ pixels, T* __restrict__ gray, int64_t count) {
  constexpr int kSize = Pack<T>::kSize;
  for (const int64_t pack : thread_items(ceil_divide(count, kSize))) {
    const int64_t first = pack * kSize;
    Pack<T> samples[Channels];
#pragma unroll
    for (int i = 0; i < Channels; ++i) {
      const int64_t start = first * Channels + i * kSize;
      samples[i] = Pack<T>::load_some(pixels + start, count * Channels - start);
    }
    const auto sample = [&](int index) { return samples[index / kSize][index % kSize]; };
    Pack<T> results;
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      results[i] = luma(sample(i * Channels), sample(i * Channels + 1), sample(i * Channels + 2));
    }
    results.store_some(gray + first, count - first);
  }
}

void rgb_to_gray(const LaunchContext& context, const Tensor& images, const Tensor& gray) {
  dispatch<kColorTypes>(images.dtype(), [&]<class T>() {
    launch(context, thread_for_each(ceil_divide(gray.size(), Pack<T>::kSize)),
           images.dim(-1) == 3 ? gray_packs<T, 3> : gray_packs<T, 4>, images.data<T>(),
           gray.mutable_data<T>(), gray.size());
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::rgb_to_gray, rgb_to_gray);

}  // namespace ndops::cuda
