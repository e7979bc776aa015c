#include <algorithm>
#include <cstdlib>

#include "helpers_cuda/convolution/flat.cuh"

namespace ndops::cuda {
namespace {

/// Half of what an int holds, so that kernels may add two such numbers.
constexpr int64_t kLimit = int64_t{1} << 30;

/// The distance between pixels, if it is the same throughout and their channels are side by side.
std::optional<int> pixel_step(const Tensor& images) {
  if (images.dim(-1) > 1 && images.strides().back() != 1) return {};
  std::optional<int64_t> step;
  int64_t pixels = 1;
  for (int axis = images.rank() - 2; axis >= 0; pixels *= images.dim(axis--)) {
    if (images.dim(axis) == 1) continue;
    if (!step) step = images.strides()[axis];
    if (images.strides()[axis] != *step * pixels) return {};
  }
  const int64_t found = step.value_or(images.dim(-1));
  if (std::abs(found) * pixels + images.dim(-1) >= kLimit) return {};
  return static_cast<int>(found);
}

/// The stride of an axis, or 0 if it is never taken.
int step_along(const Tensor& x, int axis) {
  return x.dim(axis) > 1 ? static_cast<int>(x.strides()[axis]) : 0;
}

/// Whether every offset in x fits, even those that only padding would have.
bool counts_in_32_bits(const Tensor& x, const Window& window) {
  double reach = 0;
  for (int axis = 0; axis < x.rank(); ++axis) {
    auto size = static_cast<double>(x.dim(axis));
    if (axis > 0 && axis <= window.rank()) {
      const WindowDimension& dimension = window[axis - 1];
      size += static_cast<double>(std::abs(dimension.padding_low) +
                                  std::abs(dimension.padding_high) + dimension.window_dilation) +
              kWarpSize * static_cast<double>(dimension.stride);  // Tiles overhang the outputs.
    }
    reach += size * static_cast<double>(x.dim(axis) > 1 ? std::abs(x.strides()[axis]) + 1 : 1);
  }
  return reach < kLimit;
}

FlatAxis flat_axis(const LayerCall& call, int axis) {
  if (axis < 0) return {};
  const WindowDimension& window = call.layer.spec.window[axis];
  return {static_cast<int>(call.x.dim(1 + axis)),
          static_cast<int>(call.y.dim(1 + axis)),
          static_cast<int>(window.size),
          static_cast<int>(window.stride),
          static_cast<int>(window.padding_low),
          static_cast<int>(window.window_dilation),
          step_along(call.x, 1 + axis)};
}

__global__ void add_parts(const float* sums, int parts, int pixels, int channels,
                          SmallDivider packs, RowFinisher finisher) {
  for (const int64_t item : thread_items(int64_t{pixels} * packs.divisor())) {
    const auto [pixel, pack] = packs.divide(static_cast<int>(item));
    const PackPlace place{pixel, pack * Floats::kSize, channels - pack * Floats::kSize};
    Floats total[1] = {};
#pragma unroll 4
    for (int part = 0; part < parts; ++part) {
      const Floats terms = Floats::load_some(
          sums + ((part * pixels + pixel) * channels + place.channel), place.count);
#pragma unroll
      for (int k = 0; k < Floats::kSize; ++k) total[0][k] += terms[k];
    }
    finisher.finish<false>(total, [&](int /*index*/) { return place; });
  }
}

}  // namespace

std::optional<FlatLayer> FlatLayer::of(const LayerCall& call) {
  const Layer& layer = call.layer;
  const ConvolutionSpec& spec = layer.spec;
  const Tensor& x = call.x;
  const auto has_holes = [](const WindowDimension& axis) { return axis.base_dilation != 1; };
  if (spec.dtype != DType::float32 || spec.window.rank() > 2 || x.size() == 0 ||
      std::ranges::any_of(spec.window.dimensions(), has_holes) ||
      std::max(layer.weights.size(), call.y.size()) >= kLimit ||
      !counts_in_32_bits(x, spec.window)) {
    return {};
  }
  const std::optional<int> y_step = pixel_step(call.y);
  const std::optional<int> residual_step = call.residual.defined() ? pixel_step(call.residual) : 0;
  if (!y_step || !residual_step) return {};

  const RowFinisher finisher{
      call.y.mutable_data<float>(),       *y_step,        data_or_null<float>(layer.bias),
      data_or_null<float>(call.residual), *residual_step, spec.epilogue.residual_last,
      spec.epilogue.activator.as<float>()};
  FlatLayer flat{x.data<float>(),
                 step_along(x, 0),
                 step_along(x, x.rank() - 1),
                 flat_axis(call, spec.window.rank() - 2),
                 flat_axis(call, spec.window.rank() - 1),
                 static_cast<int>(call.y.size() / call.y.dim(-1)),
                 static_cast<int>(spec.groups),
                 static_cast<int>(layer.inputs),
                 static_cast<int>(layer.outputs),
                 layer.weights.data<float>(),
                 finisher,
                 false};
  const int steps = flat.image_step | flat.down.step | flat.across.step | *y_step | *residual_step;
  flat.is_aligned = flat.channel_step == 1 && steps % Floats::kSize == 0 && Floats::fits(flat.x) &&
                    Floats::fits(flat.weights) && Floats::fits(finisher.y) &&
                    Floats::fits(finisher.bias) && Floats::fits(finisher.residual);
  return flat;
}

void finish_parts(const LaunchContext& context, const FlatLayer& layer, const float* sums,
                  int parts) {
  const int channels = layer.groups * layer.outputs;
  const SmallDivider packs(ceil_divide(channels, Floats::kSize));
  launch(context, thread_for_each(int64_t{layer.pixels} * packs.divisor()), add_parts, sums, parts,
         layer.pixels, channels, packs, layer.finisher);
}

}  // namespace ndops::cuda
