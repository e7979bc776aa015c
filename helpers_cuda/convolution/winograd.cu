// A chunk of tiles at a time: transforms their inputs, does one batch of products for all points
// and groups, and transforms back into the epilogue. A thread transforms one channel of a tile in
// its registers.

#include <cmath>

#include "core/winograd.h"
#include "helpers_cuda/convolution/images.cuh"

namespace ndops::cuda {
namespace {

enum class Stage : uint8_t { filter, input, output };

template <class F, Stage Which>
constexpr auto matrix_of() {
  if constexpr (Which == Stage::filter) {
    return F::kFilter;
  } else if constexpr (Which == Stage::input) {
    return F::kInput;
  } else {
    return F::kOutput;
  }
}

/// result = transpose(M * values). Unrolled, the entries are constants and the zeros cost nothing.
template <class F, Stage Which, class T, int Rows, int Depth, int Columns>
__device__ __forceinline__ void apply(const T (&values)[Depth][Columns],
                                      T (&result)[Columns][Rows]) {
  constexpr winograd::Matrix<Rows, Depth> kMatrix = matrix_of<F, Which>();
#pragma unroll
  for (int i = 0; i < Rows * Columns; ++i) {
    T sum = 0;
#pragma unroll
    for (int k = 0; k < Depth; ++k) {
      const auto entry = static_cast<T>(kMatrix[i % Rows][k]);
      if (entry != 0) sum = std::fma(entry, values[k][i / Rows], sum);
    }
    result[i / Rows][i % Rows] = sum;
  }
}

/// result = M * values * transpose(M).
template <class F, Stage Which, class T, int From, int To>
__device__ __forceinline__ void transform(const T (&values)[From][From], T (&result)[To][To]) {
  T half[From][To];
  apply<F, Which>(values, half);
  apply<F, Which>(half, result);
}

/// The layout of the products' operands: [point, group, row, channel]. The rows are tiles, or for
/// the weights, inputs.
struct Planes {
  __device__ int64_t offset(int point, const Shares::Share& share) const {
    return ((point * groups + share.group) * rows + share.tile) * channels + share.member;
  }

  int64_t groups;
  int64_t rows;
  int64_t channels;
};

template <class T, class Value, int Side>
__device__ __forceinline__ void scatter(const Value (&points)[Side][Side], Planes planes,
                                        const Shares::Share& share, T* target) {
#pragma unroll
  for (int i = 0; i < Side * Side; ++i) {
    target[planes.offset(i, share)] = static_cast<T>(points[i / Side][i % Side]);
  }
}

/// In float64, as it happens once.
template <class F, class T>
__global__ void transform_filters(Shares shares, Planes planes, const T* __restrict__ plain,
                                  T* __restrict__ target) {
  constexpr int kTaps = winograd::kTaps;
  for (const int64_t item : shares.items()) {
    const Shares::Share share = shares[item];
    double taps[kTaps][kTaps];
#pragma unroll
    for (int i = 0; i < kTaps * kTaps; ++i) {
      const int64_t row = i * planes.rows + share.tile;
      taps[i / kTaps][i % kTaps] = plain[row * planes.groups * planes.channels + share.channel];
    }
    double points[F::kInputSize][F::kInputSize];
    transform<F, Stage::filter>(taps, points);
    scatter(points, planes, share, target);
  }
}

template <class F, class S>
__global__ void transform_inputs(Tiling tiling, int64_t first, Shares shares, Images<S> x,
                                 Planes planes, Wide<S>* __restrict__ target) {
  constexpr int kSide = F::kInputSize;
  const Axis& down = tiling.axes[1];
  const Axis& across = tiling.axes[2];
  for (const int64_t item : shares.items()) {
    const Shares::Share share = shares[item];
    const Position corner = tiling.corner(first + share.tile);
    Wide<S> pixels[kSide][kSide];
#pragma unroll
    for (int i = 0; i < kSide * kSide; ++i) {
      const Position at{corner.image, 0, corner.y + i / kSide - down.window.padding_low,
                        corner.x + i % kSide - across.window.padding_low};
      const bool inside = at.y >= 0 && at.y < down.inputs && at.x >= 0 && at.x < across.inputs;
      pixels[i / kSide][i % kSide] = inside ? x.template load<1>(at, share.channel)[0] : 0;
    }
    Wide<S> points[kSide][kSide];
    transform<F, Stage::input>(pixels, points);
    scatter(points, planes, share, target);
  }
}

template <class F, class S>
__global__ void transform_outputs(Tiling tiling, int64_t first, Shares shares, Planes planes,
                                  const Wide<S>* __restrict__ products, Finisher<S> epilogue) {
  constexpr int kPoints = F::kInputSize;
  constexpr int kSide = F::kOutputSize;
  for (const int64_t item : shares.items()) {
    const Shares::Share share = shares[item];
    Wide<S> points[kPoints][kPoints];
#pragma unroll
    for (int i = 0; i < kPoints * kPoints; ++i) {
      points[i / kPoints][i % kPoints] = products[planes.offset(i, share)];
    }
    Wide<S> sums[kSide][kSide];
    transform<F, Stage::output>(points, sums);
    const Position corner = tiling.corner(first + share.tile);
#pragma unroll
    for (int i = 0; i < kSide * kSide; ++i) {
      const Position at{corner.image, 0, corner.y + i / kSide, corner.x + i % kSide};
      if (at.y >= tiling.axes[1].outputs || at.x >= tiling.axes[2].outputs) continue;
      epilogue.finish(at, share.channel, 1, Pack<Wide<S>, 1>{{sums[i / kSide][i % kSide]}});
    }
  }
}

template <class F, class S>
void convolve_by_winograd(const LayerCall& call) {
  using T = Wide<S>;
  const Layer& layer = call.layer;
  const int64_t groups = layer.spec.groups;
  const int64_t batch = F::kInputSize * F::kInputSize * groups;
  const Tiling tiling(layer.spec, F::kOutputSize, F::kOutputSize);
  const int64_t chunk = call.chunk_size(tiling.count(), batch * (layer.inputs + layer.outputs));
  const DeviceScratch<T> points(call.context, batch * chunk * layer.inputs);
  const DeviceScratch<T> products(call.context, batch * chunk * layer.outputs);
  const Images<S> x(call.x);
  const Finisher<S> epilogue(call);

  for (int64_t first = 0; first < tiling.count(); first += chunk) {
    const int64_t tiles = std::min(chunk, tiling.count() - first);
    const Shares inputs(x, tiles, groups, layer.inputs, 1);
    launch(call.context, inputs.grid(), transform_inputs<F, S>, tiling, first, inputs, x,
           Planes{groups, tiles, layer.inputs}, points.data());
    // Never in TF32: the transform back would magnify its rounding.
    gemm(call.context,
         Gemm<T>{.m = layer.outputs,
                 .n = tiles,
                 .k = layer.inputs,
                 .batch = batch,
                 .a = {layer.weights.data<T>(), layer.outputs, layer.inputs * layer.outputs},
                 .b = {points.data(), layer.inputs, tiles * layer.inputs},
                 .c = {products.data(), layer.outputs, tiles * layer.outputs}});
    const Shares outputs(epilogue.y, tiles, groups, layer.outputs, 1);
    launch(call.context, outputs.grid(), transform_outputs<F, S>, tiling, first, outputs,
           Planes{groups, tiles, layer.outputs}, products.data(), epilogue);
  }
}

/// Calls `function.operator()<F, S>()` with the spec's transform and element type.
template <class Function>
void dispatch_transform(const ConvolutionSpec& spec, const Function& function) {
  dispatch<kFloats>(spec.dtype, [&]<class S>() {
    if (spec.algorithm == ConvolutionAlgorithm::winograd_2x2) {
      function.template operator()<winograd::F2, S>();
    } else {
      function.template operator()<winograd::F4, S>();
    }
  });
}

}  // namespace

Tensor winograd_weights(const LaunchContext& context, const Layer& layer, const Tensor& plain) {
  const Planes planes{layer.spec.groups, layer.inputs, layer.outputs};
  Tensor packed;
  dispatch_transform(layer.spec, [&]<class F, class S>() {
    using T = Wide<S>;
    packed = Tensor::empty(
        plain.dtype(), {F::kInputSize * F::kInputSize, planes.groups, planes.rows, planes.channels},
        context.device);
    const Shares shares(Images<T>(plain), planes.rows, planes.groups, planes.channels, 1);
    launch(context, shares.grid(), transform_filters<F, T>, shares, planes, plain.data<T>(),
           packed.mutable_data<T>());
  });
  return packed;
}

void convolve_by_winograd(const LayerCall& call) {
  dispatch_transform(call.layer.spec,
                     [&]<class F, class S>() { convolve_by_winograd<F, S>(call); });
}

}  // namespace ndops::cuda
