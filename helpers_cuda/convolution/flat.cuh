#pragma once

#include <optional>

#include "helpers_cuda/convolution/layer.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"
#include "helpers_cuda/kernels/pack.cuh"

// The layers that networks are made of: float32, up to two spatial axes, no holes, and results
// whose pixels are evenly spaced rows of channels. Their kernels count in 32 bits, as 64-bit index
// arithmetic would take longer than the sums.

namespace ndops::cuda {

using Floats = Pack<float>;

struct FlatAxis {
  __device__ int first_source(int output) const { return output * stride - padding; }
  __device__ bool holds(int source) const {
    return static_cast<unsigned>(source) < static_cast<unsigned>(inputs);
  }

  int inputs = 1;
  int outputs = 1;
  int taps = 1;
  int stride = 1;
  int padding = 0;
  int dilation = 1;
  /// Between neighbours in x.
  int step = 0;
};

/// Where a pack of sums belongs. Only `count` of its channels exist, which may be 0 or less.
struct PackPlace {
  int pixel;
  int channel;
  int count;
};

/// Turns sums into results: adds the bias and the residual, activates, and stores.
struct RowFinisher {
  /// `place_of(i)` gives the PackPlace of sums[i]. Each step goes over all packs before the next
  /// begins, so that their loads are in flight together. Whole promises that packs are aligned, and
  /// exist whole or not at all.
  template <bool Whole, int Count, class PlaceOf>
  __device__ __forceinline__ void finish(Floats (&sums)[Count], const PlaceOf& place_of) const {
    const auto add = [&](const float* rows, int step) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        const PackPlace place = place_of(i);
        if (place.count <= 0) continue;
        const float* const first = rows + (place.pixel * step + place.channel);
        const Floats terms = Whole ? Floats::load(first) : Floats::load_some(first, place.count);
#pragma unroll
        for (int k = 0; k < Floats::kSize; ++k) sums[i][k] += terms[k];
      }
    };
    if (bias != nullptr) add(bias, 0);
    if (residual != nullptr && !residual_last) add(residual, residual_step);
    activate(sums);
    if (residual != nullptr && residual_last) add(residual, residual_step);
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const PackPlace place = place_of(i);
      if (place.count <= 0) continue;
      float* const first = y + (place.pixel * y_step + place.channel);
      Whole ? sums[i].store(first) : sums[i].store_some(first, place.count);
    }
  }

  float* y;
  int y_step;
  const float* bias = nullptr;
  const float* residual = nullptr;
  int residual_step = 0;
  bool residual_last = false;
  Activator<float> activator{};

 private:
  template <int Count>
  __device__ __forceinline__ void activate(Floats (&sums)[Count]) const {
    if (activator.kind == Activation::clip) {
      const Activator<float> clip{Activation::clip, activator.first, activator.second};
#pragma unroll
      for (int i = 0; i < Count * Floats::kSize; ++i) {
        float& sum = sums[i / Floats::kSize][i % Floats::kSize];
        sum = clip(sum);
      }
      return;
    }
    // The other curves are too long to unroll, and registers cannot be indexed: so the packs take
    // turns at the front.
#pragma unroll 1
    for (int turn = 0; turn < Count; ++turn) {
      Floats front = sums[0];
#pragma unroll
      for (int k = 0; k < Floats::kSize; ++k) front[k] = activator(front[k]);
#pragma unroll
      for (int i = 1; i < Count; ++i) sums[i - 1] = sums[i];
      sums[Count - 1] = front;
    }
  }
};

struct FlatLayer {
  /// Nothing if the call is not of that kind.
  static std::optional<FlatLayer> of(const LayerCall& call);

  const float* x;
  int image_step;
  int channel_step;
  FlatAxis down;
  FlatAxis across;
  int pixels;
  int groups;
  /// The channels of each group.
  int inputs;
  int outputs;
  /// As Layer has them.
  const float* weights;
  RowFinisher finisher;
  /// Whether every pixel of x, y and the residual starts a pack, with its channels side by side.
  bool is_aligned;
};

void convolve_in_tiles(const LayerCall& call, const FlatLayer& layer);
/// Returns false, having done nothing, for a layer that it has no kernel for.
bool convolve_depthwise(const LayerCall& call, const FlatLayer& layer);

/// Adds `parts` arrays of [pixel, output] and finishes their sums.
void finish_parts(const LaunchContext& context, const FlatLayer& layer, const float* sums,
                  int parts);

}  // namespace ndops::cuda
