// A thread makes a pack of channels for 2 by 4 pixels. It loads each row under them once, and
// slides the taps along it in registers.

#include <cmath>

#include "helpers_cuda/convolution/flat.cuh"

namespace ndops::cuda {
namespace {

constexpr int kRows = 2;
constexpr int kColumns = 4;
constexpr int kThreads = 128;

struct Patches {
  SmallDivider packs;
  SmallDivider across;
  SmallDivider down;
  int count;
};

template <int Width, int Stride>
__global__ void __launch_bounds__(kThreads) slide_taps(FlatLayer layer, Patches patches) {
  constexpr int kSpan = (kColumns - 1) * Stride + Width;
  const FlatAxis& down = layer.down;
  const FlatAxis& across = layer.across;
  for (const int64_t item : thread_items(patches.count)) {
    const auto [patch, pack] = patches.packs.divide(static_cast<int>(item));
    const auto [line, patch_column] = patches.across.divide(patch);
    const auto [image, patch_row] = patches.down.divide(line);
    const int channel = pack * Floats::kSize;
    const int top = patch_row * kRows;
    const int left = patch_column * kColumns;
    const int first_column = across.first_source(left);

    Floats sums[kRows * kColumns] = {};
    for (int offset = 0; offset < (kRows - 1) * down.stride + down.taps; ++offset) {
      const int row = down.first_source(top) + offset;
      if (!down.holds(row)) continue;
      const int start = image * layer.image_step + row * down.step + channel;
      Floats values[kSpan] = {};
#pragma unroll
      for (int i = 0; i < kSpan; ++i) {
        if (!across.holds(first_column + i)) continue;
        values[i] = Floats::load(layer.x + (start + (first_column + i) * across.step));
      }
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        const int tap_row = offset - r * down.stride;
        if (tap_row < 0 || tap_row >= down.taps) continue;
#pragma unroll
        for (int tap = 0; tap < Width; ++tap) {
          const Floats factors =
              Floats::load(layer.weights + ((tap_row * Width + tap) * layer.groups + channel));
#pragma unroll
          for (int i = 0; i < kColumns * Floats::kSize; ++i) {
            const int c = i / Floats::kSize;
            const int k = i % Floats::kSize;
            float& sum = sums[r * kColumns + c][k];
            sum = std::fma(values[c * Stride + tap][k], factors[k], sum);
          }
        }
      }
    }
    const int first_row = image * down.outputs + top;
    layer.finisher.finish<true>(sums, [&](int i) {
      const int column = left + i % kColumns;
      const bool exists = top + i / kColumns < down.outputs && column < across.outputs;
      return PackPlace{(first_row + i / kColumns) * across.outputs + column, channel,
                       exists ? Floats::kSize : 0};
    });
  }
}

template <int Width>
auto* kernel_for(int stride) {
  return stride == 1 ? slide_taps<Width, 1> : slide_taps<Width, 2>;
}

}  // namespace

bool convolve_depthwise(const LayerCall& call, const FlatLayer& layer) {
  const FlatAxis& across = layer.across;
  const auto kernel = across.taps == 3   ? kernel_for<3>(across.stride)
                      : across.taps == 5 ? kernel_for<5>(across.stride)
                      : across.taps == 7 ? kernel_for<7>(across.stride)
                                         : nullptr;
  if (kernel == nullptr || layer.inputs != 1 || layer.outputs != 1 || !layer.is_aligned ||
      layer.groups % Floats::kSize != 0 || std::max(across.stride, layer.down.stride) > 2 ||
      std::max(across.dilation, layer.down.dilation) > 1) {
    return false;
  }
  Patches patches{SmallDivider(layer.groups / Floats::kSize),
                  SmallDivider(ceil_divide(across.outputs, kColumns)),
                  SmallDivider(ceil_divide(layer.down.outputs, kRows)), 0};
  patches.count = static_cast<int>(call.y.dim(0)) * patches.down.divisor() *
                  patches.across.divisor() * patches.packs.divisor();
  launch(call.context, {ceil_divide(patches.count, kThreads), kThreads}, kernel, layer, patches);
  return true;
}

}  // namespace ndops::cuda
