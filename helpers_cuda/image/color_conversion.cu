#include "core/compositing.h"
#include "core/slots/color_conversion.h"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

template <class T>
__global__ void convert_pixels(const T* __restrict__ source, PixelFormat from,
                               const T* __restrict__ alphas, PixelFormat to, int64_t count,
                               T* __restrict__ result) {
  for (const int64_t pixel : thread_items(count)) {
    const T* const in = source + pixel * from.channels;
    T* const out = result + pixel * to.channels;
    Color<T> color{in[from.places[0]], in[from.places[1]], in[from.places[2]]};
    if (from.model != to.model) {
      with_model(from.model, [&](auto model) { color = model.decode(color); });
      with_model(to.model, [&](auto model) { color = model.encode(color); });
    }
    out[to.places[0]] = color.a;
    if (to.channels == 1) continue;
    out[to.places[1]] = color.b;
    out[to.places[2]] = color.c;
    if (to.channels == 4) {
      out[3] = alphas != nullptr ? alphas[pixel] : from.channels == 4 ? in[3] : T{kWhite<T>};
    }
  }
}

void convert_color(const LaunchContext& context, const Tensor& source, const PixelFormat& from,
                   const Tensor& alpha, const PixelFormat& to, const Tensor& result) {
  const int64_t count = result.size() / to.channels;
  dispatch<kPixelTypes>(source.dtype(), [&]<class T>() {
    launch(context, thread_for_each(count), convert_pixels<T>, source.data<T>(), from,
           alpha.defined() ? alpha.data<T>() : nullptr, to, count, result.mutable_data<T>());
  });
}

template <class T>
__global__ void composite_pixels(const T* __restrict__ background, int64_t channels,
                                 const T* __restrict__ foreground, int64_t count,
                                 T* __restrict__ result) {
  for (const int64_t pixel : thread_items(count)) {
    const T* const front = foreground + pixel * 4;
    const T* const back = background + pixel * channels;
    T* const out = result + pixel * channels;
    if (channels == 3) {
      for (int c = 0; c < 3; ++c) out[c] = over_opaque(front[c], front[3], back[c]);
    } else {
      const Overlap<T> overlap(front[3], back[3]);
      for (int c = 0; c < 3; ++c) out[c] = overlap.mix(front[c], back[c]);
      out[3] = overlap.alpha();
    }
  }
}

void alpha_composite(const LaunchContext& context, const Tensor& background,
                     const Tensor& foreground, const Tensor& result) {
  const int64_t count = foreground.size() / 4;
  dispatch<kPixelTypes>(result.dtype(), [&]<class T>() {
    launch(context, thread_for_each(count), composite_pixels<T>, background.data<T>(),
           result.dim(-1), foreground.data<T>(), count, result.mutable_data<T>());
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::convert_color, convert_color);
REGISTER_CUDA_HELPER(helpers::alpha_composite, alpha_composite);

}  // namespace ndops::cuda
