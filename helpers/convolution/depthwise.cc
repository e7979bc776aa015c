#include "helpers/convolution/depthwise.h"

#include <numeric>

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

using namespace blas::HWY_NAMESPACE;

/// Enough sums to keep two multiply-add units busy, and few enough for 16 registers.
constexpr int kPixels = 8;

/// Up to kPixels outputs from `first` on. Each input vector is loaded once for all that cover it.
template <int Size, int Stride, bool AtEdge>
HWY_INLINE void slide(const DepthwiseRow<float>& row, int64_t first, int64_t pixels) {
  constexpr int kReach = (kPixels - 1) * Stride + Size;
  const hn::ScalableTag<float> d;
  const int64_t left = first * Stride - row.across.window.padding_low;
  const int64_t first_inside = std::clamp<int64_t>(-left, 0, kReach);
  const int64_t end_inside = std::clamp<int64_t>(row.across.inputs - left, first_inside, kReach);
  const auto inside = static_cast<uint32_t>((1 << end_inside) - (1 << first_inside));
  const int64_t stride = row.pixel_stride;
  const int64_t channels = row.channels;
  const auto lines = row.lines;
  const blas::Output<float>& output = row.output;
  const blas::Rows<float> values{output.values[row.first_pixel + first], output.values.stride};
  const Vector<float> lowest = hn::Set(d, output.lowest);
  const Vector<float> highest = hn::Set(d, output.highest);

  for_each_vector<float>(channels, [&](int64_t channel, auto count) HWY_ATTR {
    Vector<float> sums[kPixels];
    const Vector<float> bias = load_bias(output, channel, count);
    NDOPS_UNROLL for (Vector<float>& sum : sums) sum = bias;
    for (const auto& line : lines) {
      Vector<float> factors[Size];
      NDOPS_UNROLL for (int k = 0; k < Size; ++k) {
        factors[k] = load(line.weights + k * channels + channel, count);
      }
      int64_t offset = left * stride + channel;
      NDOPS_UNROLL for (int i = 0; i < kReach; ++i, offset = opaque(offset + stride)) {
        if (AtEdge && (inside >> i & 1) == 0) continue;
        const Vector<float> value = load(line.pixels + offset, count);
        NDOPS_UNROLL for (int p = 0; p < kPixels; ++p) {
          const int k = i - p * Stride;
          if (k >= 0 && k < Size) add_product(sums[p], value, factors[k]);
        }
      }
    }
    if (output.residual) {
      NDOPS_UNROLL for (int p = 0; p < kPixels; ++p) {
        if (AtEdge && p >= pixels) break;
        sums[p] =
            hn::Add(sums[p], load(output.residual[row.first_pixel + first + p] + channel, count));
      }
    }
    NDOPS_UNROLL for (int p = 0; p < kPixels; ++p) {
      if (AtEdge && p >= pixels) break;
      store(clip(sums[p], lowest, highest), values[p] + channel, count);
    }
  });
}

template <int Size, int Stride>
HWY_FLATTEN void convolve_row(const DepthwiseRow<float>& row) {
  const Axis& across = row.across;
  for (int64_t first = 0; first < across.outputs; first += kPixels) {
    const int64_t pixels = std::min<int64_t>(kPixels, across.outputs - first);
    const int64_t left = first * Stride - across.window.padding_low;
    if (pixels == kPixels && left >= 0 && left + (kPixels - 1) * Stride + Size <= across.inputs) {
      slide<Size, Stride, false>(row, first, pixels);
    } else {
      slide<Size, Stride, true>(row, first, pixels);
    }
    std::array<int64_t, kPixels> targets;
    std::iota(targets.begin(), targets.end(), row.first_pixel + first);
    row.output.finish(std::span(targets).first(pixels), row.channels);
  }
}

template <int Size>
DepthwiseKernel<float> of_stride(int64_t stride) {
  return stride == 1 ? convolve_row<Size, 1> : convolve_row<Size, 2>;
}

DepthwiseKernel<float> float_kernel(int64_t size, int64_t stride) {
  switch (size) {
    case 3:
      return of_stride<3>(stride);
    case 5:
      return of_stride<5>(stride);
    case 7:
      return of_stride<7>(stride);
    default:
      return nullptr;
  }
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(float_kernel);

template <>
DepthwiseKernel<float> sliding_depthwise_kernel(const WindowDimension& window) {
  if (window.stride > 2 || window.base_dilation != 1 || window.window_dilation != 1) return nullptr;
  return HWY_DYNAMIC_DISPATCH(float_kernel)(window.size, window.stride);
}

template <>
DepthwiseKernel<double> sliding_depthwise_kernel(const WindowDimension& /*window*/) {
  return nullptr;
}

}  // namespace ndops::cpu
#endif
