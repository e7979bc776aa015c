// A chunk of pixels at a time: gathers their patches, multiplies those by the weights with a
// product for each group, and finishes the sums. Each step but the product is left out if the
// tensors allow it.

#include "helpers_cuda/convolution/flat.cuh"
#include "helpers_cuda/convolution/images.cuh"
#include "helpers_cuda/linalg/precision.h"

namespace ndops::cuda {
namespace {

/// Writes [pixel, group, tap, input] for the pixels from `first` on.
template <class S>
__global__ void gather_patches(Tiling pixels, int64_t first, Shares shares, Images<S> x,
                               int64_t groups, int64_t inputs, Wide<S>* __restrict__ patches) {
  const Axis& deep = pixels.axes[0];
  const Axis& down = pixels.axes[1];
  const Axis& across = pixels.axes[2];
  const int64_t depth = deep.window.size * down.window.size * across.window.size * inputs;
  for (const int64_t item : shares.items()) {
    const Shares::Share share = shares[item];
    const Position at = pixels.corner(first + share.tile);
    Wide<S>* target = patches + (share.tile * groups + share.group) * depth + share.member;
    for (int64_t i = 0; i < deep.window.size; ++i) {
      const int64_t z = deep.source(at.z, i);
      for (int64_t j = 0; j < down.window.size; ++j) {
        const int64_t y = down.source(at.y, j);
        for (int64_t k = 0; k < across.window.size; ++k, target += inputs) {
          const Position from{at.image, z, y, across.source(at.x, k)};
          Pack<Wide<S>> values{};
          if (z >= 0 && y >= 0 && from.x >= 0) {
            values = x.template load<kChannelsEach<S>>(from, share.channel, share.count);
          }
          values.store_some(target, share.count);
        }
      }
    }
  }
}

/// `sums` is [pixel, output], and may be y itself.
template <class S>
__global__ void finish_sums(Tiling pixels, int64_t first, Shares shares, const Wide<S>* sums,
                            int64_t all_outputs, Finisher<S> epilogue) {
  for (const int64_t item : shares.items()) {
    const Shares::Share share = shares[item];
    const Wide<S>* const own = sums + share.tile * all_outputs + share.channel;
    epilogue.finish(pixels.corner(first + share.tile), share.channel, share.count,
                    Pack<Wide<S>>::load_some(own, share.count));
  }
}

template <class S>
void convolve(const LayerCall& call) {
  using T = Wide<S>;
  const LaunchContext& context = call.context;
  const Layer& layer = call.layer;
  const Tensor& x = call.x;
  const Tensor& y = call.y;
  const int64_t groups = layer.spec.groups;
  const int64_t depth = layer.taps * layer.inputs;
  const int64_t all_outputs = groups * layer.outputs;
  const bool gathers = HalfFloat<S> || !x.is_contiguous() || !layer.is_pointwise();
  const bool sums_in_place = !HalfFloat<S> && y.is_contiguous();
  const bool finishes = !sums_in_place || layer.bias.defined() || call.residual.defined() ||
                        !layer.spec.epilogue.activator.is_identity();

  const Tiling pixels(layer.spec);
  const int64_t patch_size = gathers ? groups * depth : 0;
  const int64_t scratch_size = patch_size + (sums_in_place ? 0 : all_outputs);
  const int64_t chunk =
      scratch_size == 0 ? pixels.count() : call.chunk_size(pixels.count(), scratch_size);
  const DeviceScratch<T> gathered(context, chunk * patch_size);
  const DeviceScratch<T> summed(context, chunk * (scratch_size - patch_size));
  const Images<S> images(x);
  const Finisher<S> epilogue(call);

  for (int64_t first = 0; first < pixels.count(); first += chunk) {
    const int64_t count = std::min(chunk, pixels.count() - first);
    const T* const patches = gathers ? gathered.data() : x.data<T>() + first * groups * depth;
    T* const sums = sums_in_place ? y.mutable_data<T>() + first * all_outputs : summed.data();
    if (gathers) {
      const Shares shares(images, count, groups, layer.inputs, kChannelsEach<S>);
      launch(context, shares.grid(), gather_patches<S>, pixels, first, shares, images, groups,
             layer.inputs, gathered.data());
    }
    gemm(context, Gemm<T>{.m = layer.outputs,
                          .n = count,
                          .k = depth,
                          .batch = groups,
                          .a = {layer.weights.data<T>(), all_outputs, layer.outputs},
                          .b = {patches, groups * depth, depth},
                          .c = {sums, all_outputs, layer.outputs},
                          .allow_tf32 = allows_tf32(layer.spec.dtype)});
    if (finishes) {
      const Shares shares(epilogue.y, count, 1, all_outputs, kChannelsEach<S>);
      launch(context, shares.grid(), finish_sums<S>, pixels, first, shares, sums, all_outputs,
             epilogue);
    }
  }
}

/// cuBLAS multiplies faster than our tiles do, but needs the patches written out and a pass to
/// finish the sums. That pays with tensor cores, or for plain matrices that are large and deep.
bool suits_cublas(const LayerCall& call, const FlatLayer& layer) {
  constexpr int kDeep = 512;
  constexpr int64_t kLarge = 1 << 20;
  if (allows_tf32(DType::float32)) return true;
  return call.layer.is_pointwise() && call.x.is_contiguous() && call.y.is_contiguous() &&
         layer.inputs >= kDeep && call.y.size() >= kLarge;
}

}  // namespace

void convolve_by_gemm(const LayerCall& call) {
  const std::optional<FlatLayer> flat = FlatLayer::of(call);
  if (flat && !suits_cublas(call, *flat)) return convolve_in_tiles(call, *flat);
  dispatch<kFloats>(call.layer.spec.dtype, [&]<class S>() { convolve<S>(call); });
}

}  // namespace ndops::cuda
