// Depthwise and thin convolutions, in one launch and without scratch. A thread keeps a pack of
// output channels for a few pixels of a row in registers, and those pixels share each weight.

#include <cmath>

#include "helpers_cuda/convolution/flat.cuh"
#include "helpers_cuda/convolution/images.cuh"

namespace ndops::cuda {
namespace {

constexpr int kPixels = 4;

template <class S>
struct Filters {
  const Wide<S>* weights;
  int64_t inputs;
  int64_t all_outputs;
};

/// Adds one row of taps, whose weights start at `weights`. The row of x is that of `line`, whose
/// own x is the first output's.
template <class S, bool Depthwise, class Sums>
__device__ void add_row(Sums (&sums)[kPixels], const Images<S>& x, const Axis& across,
                        Position line, const Filters<S>& filters, const Wide<S>* weights,
                        const Shares::Share& share) {
  constexpr int kLoaded = Depthwise ? Sums::kSize : 1;
  const int64_t inputs = Depthwise ? 1 : filters.inputs;
  const int64_t first_channel = Depthwise ? share.channel : share.group * inputs;
  for (int64_t tap = 0; tap < across.window.size; ++tap) {
    int64_t columns[kPixels];
#pragma unroll
    for (int p = 0; p < kPixels; ++p) columns[p] = across.source(line.x + p, tap);
    for (int64_t input = 0; input < inputs; ++input, weights += filters.all_outputs) {
      const Sums factors = Sums::load_some(weights, share.count);
#pragma unroll
      for (int p = 0; p < kPixels; ++p) {
        if (columns[p] < 0) continue;
        const auto values = x.template load<kLoaded>({line.image, line.z, line.y, columns[p]},
                                                     first_channel + input, share.count);
#pragma unroll
        for (int i = 0; i < Sums::kSize; ++i) {
          sums[p][i] = std::fma(values[i % kLoaded], factors[i], sums[p][i]);
        }
      }
    }
  }
}

template <class S, bool Depthwise>
__global__ void convolve_pixels(Tiling tiling, Shares shares, Images<S> x, Filters<S> filters,
                                Finisher<S> epilogue) {
  const Axis& deep = tiling.axes[0];
  const Axis& down = tiling.axes[1];
  const Axis& across = tiling.axes[2];
  const int64_t row_weights = across.window.size * filters.inputs * filters.all_outputs;
  for (const int64_t item : shares.items()) {
    const Shares::Share share = shares[item];
    const Position at = tiling.corner(share.tile);
    Pack<Wide<S>> sums[kPixels] = {};
    for (int64_t i = 0; i < deep.window.size && filters.inputs > 0; ++i) {
      const int64_t z = deep.source(at.z, i);
      for (int64_t j = 0; j < down.window.size && z >= 0; ++j) {
        const int64_t y = down.source(at.y, j);
        if (y < 0) continue;
        const int64_t first_weight = (i * down.window.size + j) * row_weights + share.channel;
        add_row<S, Depthwise>(sums, x, across, {at.image, z, y, at.x}, filters,
                              filters.weights + first_weight, share);
      }
    }
#pragma unroll
    for (int p = 0; p < kPixels; ++p) {
      if (at.x + p >= across.outputs) continue;
      epilogue.finish({at.image, at.z, at.y, at.x + p}, share.channel, share.count, sums[p]);
    }
  }
}

}  // namespace

void convolve_directly(const LayerCall& call) {
  const Layer& layer = call.layer;
  if (const auto flat = FlatLayer::of(call); flat && convolve_depthwise(call, *flat)) return;
  const Tiling tiling(layer.spec, 1, kPixels);
  const int64_t all_outputs = layer.spec.output.back();
  // With one channel in and out of each group, a pack spans groups.
  const bool is_depthwise = layer.inputs == 1 && layer.outputs == 1;
  const int64_t groups = is_depthwise ? 1 : layer.spec.groups;
  dispatch<kFloats>(layer.spec.dtype, [&]<class S>() {
    const Finisher<S> epilogue(call);
    const Shares shares(epilogue.y, tiling.count(), groups, all_outputs / groups, kChannelsEach<S>);
    launch(call.context, shares.grid(),
           is_depthwise ? convolve_pixels<S, true> : convolve_pixels<S, false>, tiling, shares,
           Images<S>(call.x), Filters<S>{layer.weights.data<Wide<S>>(), layer.inputs, all_outputs},
           epilogue);
  });
}

}  // namespace ndops::cuda
