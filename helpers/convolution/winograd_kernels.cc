#include "helpers/convolution/winograd_kernels.h"

#include <utility>

#include "core/winograd.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

using namespace blas::HWY_NAMESPACE;

template <class T>
HWY_INLINE Vector<T> plus_multiple(Vector<T> sum, double factor, Vector<T> term) {
  if (factor == 1) return hn::Add(sum, term);
  if (factor == -1) return hn::Sub(sum, term);
  return hn::MulAdd(hn::Set(hn::ScalableTag<T>(), static_cast<T>(factor)), term, sum);
}

/// The sum of coefficient(i) * values[i]. Unrolled over constants, it skips zeros and starts from
/// a term that needs no multiplication.
template <class T, int Size, class Coefficient>
HWY_INLINE Vector<T> combine(const Vector<T> (&values)[Size], const Coefficient& coefficient) {
  int first = Size;
  NDOPS_UNROLL for (int i = 0; i < Size; ++i) {
    if (coefficient(i) == 1 || (coefficient(i) != 0 && first == Size)) first = i;
  }
  Vector<T> sum = values[first];
  if (coefficient(first) != 1) {
    sum = hn::Mul(sum, hn::Set(hn::ScalableTag<T>(), static_cast<T>(coefficient(first))));
  }
  NDOPS_UNROLL for (int i = 0; i < Size; ++i) {
    if (i != first && coefficient(i) != 0) sum = plus_multiple<T>(sum, coefficient(i), values[i]);
  }
  return sum;
}

// The points between the first, 0, and the last, infinity, come in pairs p and -p. Each of these
// applies one matrix along one axis, and shares what it can within a pair.

template <class T, class F>
struct FilterAxis {
  static constexpr int kIn = winograd::kTaps;
  static constexpr int kOut = F::kInputSize;

  HWY_INLINE static void apply(const Vector<T> (&in)[kIn], Vector<T> (&out)[kOut]) {
    NDOPS_UNROLL for (int i = 0; i < kOut; ++i) {
      out[i] = combine<T>(in, [=](int k) { return F::kFilter[i][k]; });
    }
  }
};

/// A pair's rows are even + p * odd and even - p * odd.
template <class T, class F>
struct InputAxis {
  static constexpr int kIn = F::kInputSize;
  static constexpr int kOut = kIn;

  HWY_INLINE static void apply(const Vector<T> (&in)[kIn], Vector<T> (&out)[kOut]) {
    out[0] = combine<T>(in, [](int k) { return F::kInput[0][k]; });
    NDOPS_UNROLL for (int i = 1; i + 1 < kOut; i += 2) {
      const double p = F::kOutput[1][i];
      const Vector<T> even =
          combine<T>(in, [=](int k) { return k % 2 == 0 ? F::kInput[i][k] : 0; });
      const Vector<T> odd =
          combine<T>(in, [=](int k) { return k % 2 == 1 ? F::kInput[i][k] / p : 0; });
      out[i] = plus_multiple<T>(even, p, odd);
      out[i + 1] = plus_multiple<T>(even, -p, odd);
    }
    out[kOut - 1] = combine<T>(in, [](int k) { return F::kInput[kOut - 1][k]; });
  }
};

/// Even outputs take a pair's sum, and odd ones its difference.
template <class T, class F>
struct OutputAxis {
  static constexpr int kIn = F::kInputSize;
  static constexpr int kOut = F::kOutputSize;

  HWY_INLINE static void apply(const Vector<T> (&in)[kIn], Vector<T> (&out)[kOut]) {
    Vector<T> paired[kIn];
    paired[0] = in[0];
    paired[kIn - 1] = in[kIn - 1];
    NDOPS_UNROLL for (int i = 1; i + 1 < kIn; i += 2) {
      paired[i] = hn::Add(in[i], in[i + 1]);
      paired[i + 1] = hn::Sub(in[i], in[i + 1]);
    }
    NDOPS_UNROLL for (int o = 0; o < kOut; ++o) {
      out[o] = combine<T>(paired, [=](int i) {
        if (i == 0 || i == kIn - 1) return F::kOutput[o][i];
        return i % 2 != o % 2 ? F::kOutput[o][i - o % 2] : 0;
      });
    }
  }
};

/// Transforms a square along both axes: read(row, column) gives it, and write(row, values) takes
/// the result.
template <class T, class Axis, class Read, class Write>
HWY_INLINE void transform(const Read& read, const Write& write) {
  Vector<T> halfway[Axis::kOut][Axis::kIn];
  Vector<T> in[Axis::kIn];
  Vector<T> out[Axis::kOut];
  NDOPS_UNROLL for (int column = 0; column < Axis::kIn; ++column) {
    NDOPS_UNROLL for (int row = 0; row < Axis::kIn; ++row) in[row] = read(row, column);
    Axis::apply(in, out);
    NDOPS_UNROLL for (int row = 0; row < Axis::kOut; ++row) halfway[row][column] = out[row];
  }
  NDOPS_UNROLL for (int row = 0; row < Axis::kOut; ++row) {
    Axis::apply(halfway[row], out);
    write(row, out);
  }
}

template <class T, class F>
HWY_FLATTEN void transform_filter(const T* taps, const int64_t* tap_offsets, int64_t channels,
                                  const Points<T>& to) {
  for (int64_t start = 0; start < channels; start += kLanes<T>) {
    const int64_t count = std::min(kLanes<T>, channels - start);
    T* target = to.data + start / kLanes<T> * to.vector_stride;
    transform<T, FilterAxis<T, F>>(
        [&](int row, int column) HWY_ATTR {
          return load(taps + tap_offsets[row * winograd::kTaps + column] + start, count);
        },
        [&](int /*row*/, const auto& values) HWY_ATTR {
          NDOPS_UNROLL for (const Vector<T>& value : values) {
            store(value, target);
            target += to.point_stride;
          }
        });
  }
}

template <class T, class F>
HWY_FLATTEN void transform_input(const InputTile<T>& tile, int64_t channels,
                                 const Points<T>& points) {
  // Copies, as stores through vectors might alias anything.
  const auto [pixels, offset] = tile;
  const Points<T> to = points;
  const auto transform_vector = [&, pixels = pixels, offset = offset](int64_t start,
                                                                      auto count) HWY_ATTR {
    const int64_t vector = start / kLanes<T>;
    T* target = to.data + vector * to.vector_stride;
    // Stores that miss L1 wait for each other, and prefetches do not.
    const int64_t ahead = start + kLanes<T> < channels ? to.vector_stride
                                                       : to.tile_stride - vector * to.vector_stride;
    transform<T, InputAxis<T, F>>(
        [&](int row, int column) HWY_ATTR {
          return load(pixels[row * F::kInputSize + column] + (offset + start), count);
        },
        [&](int /*row*/, const auto& values) HWY_ATTR {
          NDOPS_UNROLL for (const Vector<T>& value : values) {
            store(value, target);
            __builtin_prefetch(target + ahead);
            target = opaque(target + to.point_stride);
          }
        });
  };
  for_each_vector<T>(channels, transform_vector);
}

template <class T, class F>
HWY_FLATTEN void transform_output(const Points<T>& points, int64_t channels,
                                  const OutputTile& output_tile, const blas::Output<T>& output) {
  constexpr int kSize = F::kOutputSize;
  const hn::ScalableTag<T> d;
  const Points<T> from = points;
  const OutputTile tile = output_tile;
  const blas::Rows<T> values = output.values;
  const blas::Rows<const T> residual = output.residual;
  const Vector<T> lowest = hn::Set(d, output.lowest);
  const Vector<T> highest = hn::Set(d, output.highest);
  for_each_vector<T>(channels, [&](int64_t start, auto count) HWY_ATTR {
    const T* const source = from.data + start / kLanes<T> * from.vector_stride;
    const int64_t ahead = start + kLanes<T> < channels ? kLanes<T> : kSize * values.stride - start;
    transform<T, OutputAxis<T, F>>(
        [&](int row, int column) HWY_ATTR {
          const Vector<T> value = load(source + (row * F::kInputSize + column) * kLanes<T>);
          // Every output takes the point (1, 1) exactly once.
          return row == 1 && column == 1 ? hn::Add(value, load_bias(output, start, count)) : value;
        },
        [&](int row, Vector<T>(&sums)[kSize]) HWY_ATTR {
          if (row >= tile.rows) return;
          const int64_t pixel = opaque(tile.first_pixel + row * tile.image_width);
          if (residual) [[unlikely]] {
            NDOPS_UNROLL for (int column = 0; column < kSize; ++column) {
              if (column >= tile.columns) break;
              sums[column] = hn::Add(sums[column], load(residual[pixel + column] + start, count));
            }
          }
          T* target = values[pixel] + start;
          NDOPS_UNROLL for (int column = 0; column < kSize; ++column) {
            if (column >= tile.columns) [[unlikely]]
              break;
            store(clip(sums[column], lowest, highest), target, count);
            __builtin_prefetch(target + ahead);
            target = opaque(target + values.stride);
          }
        });
  });
  if (output.last_pass == nullptr) return;
  int64_t pixels[kSize * kSize];
  size_t count = 0;
  for (int row = 0; row < tile.rows; ++row) {
    for (int column = 0; column < tile.columns; ++column) {
      pixels[count++] = tile.first_pixel + row * tile.image_width + column;
    }
  }
  output.finish({pixels, count}, channels);
}

template <class T, class F>
constexpr WinogradKernels<T> kKernels{F::kInputSize, F::kOutputSize, transform_filter<T, F>,
                                      transform_input<T, F>, transform_output<T, F>};

template <class F>
constexpr std::pair kBothTypes{kKernels<float, F>, kKernels<double, F>};

std::pair<WinogradKernels<float>, WinogradKernels<double>> winograd_kernels(int output_size) {
  return output_size == 2 ? kBothTypes<winograd::F2> : kBothTypes<winograd::F4>;
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(winograd_kernels);

template <class T>
WinogradKernels<T> WinogradKernels<T>::best(int output_size) {
  return std::get<WinogradKernels<T>>(HWY_DYNAMIC_DISPATCH(winograd_kernels)(output_size));
}

template struct WinogradKernels<float>;
template struct WinogradKernels<double>;

}  // namespace ndops::cpu
#endif
