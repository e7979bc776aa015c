#include "helpers/convolution/winograd_kernels.h"

#include <utility>

#include "core/winograd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "helpers/convolution/winograd_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

using namespace blas::HWY_NAMESPACE;

/// The sum of coefficients[i] * values[i]. Unrolled over constants, it skips zeros and starts from
/// a term that needs no multiplication.
template <class T, size_t Size>
HWY_INLINE Vector<T> combine(const std::array<double, Size>& coefficients,
                             const Vector<T>* values) {
  const hn::ScalableTag<T> d;
  size_t first = Size;
  NDOPS_UNROLL for (size_t i = 0; i < Size; ++i) {
    if (coefficients[i] == 1 || (coefficients[i] != 0 && first == Size)) first = i;
  }
  Vector<T> sum = values[first];
  if (coefficients[first] != 1) sum = hn::Mul(sum, hn::Set(d, static_cast<T>(coefficients[first])));
  NDOPS_UNROLL for (size_t i = 0; i < Size; ++i) {
    if (i == first || coefficients[i] == 0) continue;
    sum = coefficients[i] == 1 ? hn::Add(sum, values[i])
          : coefficients[i] == -1
              ? hn::Sub(sum, values[i])
              : hn::MulAdd(hn::Set(d, static_cast<T>(coefficients[i])), values[i], sum);
  }
  return sum;
}

/// Matrix * square * transposed Matrix: read(row, column) gives the square, and write(row, column,
/// value) takes the result.
template <class T, const auto& Matrix, class Read, class Write>
HWY_INLINE void transform(const Read& read, const Write& write) {
  constexpr int kOut = Matrix.size();
  constexpr int kIn = Matrix[0].size();
  Vector<T> halfway[kOut][kIn];
  NDOPS_UNROLL for (int row = 0; row < kIn; ++row) {
    Vector<T> values[kIn];
    NDOPS_UNROLL for (int column = 0; column < kIn; ++column) values[column] = read(row, column);
    NDOPS_UNROLL for (int i = 0; i < kOut; ++i) halfway[i][row] = combine<T>(Matrix[i], values);
  }
  NDOPS_UNROLL for (int column = 0; column < kOut; ++column) {
    NDOPS_UNROLL for (int i = 0; i < kOut; ++i) {
      write(i, column, combine<T>(Matrix[i], halfway[column]));
    }
  }
}

template <class T, const auto& Matrix, class Read>
HWY_INLINE void transform_into(T* to, int64_t point_stride, const Read& read) {
  constexpr int kSize = Matrix.size();
  transform<T, Matrix>(read, [=](int row, int column, Vector<T> value) HWY_ATTR {
    store(value, to + (row * kSize + column) * point_stride);
  });
}

template <class T, class F>
HWY_FLATTEN void transform_filter(const T* taps, const int64_t* tap_offsets,
                                  const TransformedTile<T>& to) {
  for (int64_t start = 0; start < to.channels; start += kLanes<T>) {
    const int64_t count = std::min(kLanes<T>, to.channels - start);
    transform_into<T, F::kFilter>(
        to.data + start, to.point_stride, [=](int row, int column) HWY_ATTR {
          return load(taps + tap_offsets[row * winograd::kTaps + column] + start, count);
        });
  }
}

template <int Size>
bool is_whole(const TileExtent& extent) {
  return extent.first_row == 0 && extent.first_column == 0 && extent.end_row == Size &&
         extent.end_column == Size;
}

template <class T, class F>
HWY_FLATTEN void transform_input(blas::Rows<const T> image, const TileExtent& tile_extent,
                                 const TransformedTile<T>& tile) {
  // Copies, as stores through vectors might alias anything.
  const TileExtent extent = tile_extent;
  const TransformedTile<T> to = tile;
  const auto offset = [=](int row, int column) {
    return (extent.pixel + row * extent.image_width + column) * image.stride;
  };
  int64_t start = 0;
  if (is_whole<F::kInputSize>(extent)) {
    for (; start + kLanes<T> <= to.channels; start += kLanes<T>) {
      transform_into<T, F::kInput>(to.data + start, to.point_stride,
                                   [=](int row, int column) HWY_ATTR {
                                     return load(image.data + (offset(row, column) + start));
                                   });
    }
  }
  for (; start < to.channels; start += kLanes<T>) {
    const int64_t count = std::min(kLanes<T>, to.channels - start);
    transform_into<T, F::kInput>(
        to.data + start, to.point_stride, [=](int row, int column) HWY_ATTR {
          const bool inside = row >= extent.first_row && row < extent.end_row &&
                              column >= extent.first_column && column < extent.end_column;
          return inside ? load(image.data + (offset(row, column) + start), count)
                        : hn::Zero(hn::ScalableTag<T>());
        });
  }
}

template <class T, class F>
HWY_FLATTEN void transform_output(const TransformedTile<T>& tile, const TileExtent& tile_extent,
                                  const blas::Output<T>& output) {
  const TileExtent extent = tile_extent;
  const TransformedTile<T> from = tile;
  const Finisher<T> finish(output);
  const auto transform_vector = [&](int64_t start, auto count, bool whole) HWY_ATTR {
    const Vector<T> bias = load_bias(output, start, count);
    transform<T, F::kOutput>(
        [&](int row, int column) HWY_ATTR {
          return load(from.data + (row * F::kInputSize + column) * from.point_stride + start);
        },
        [&](int row, int column, Vector<T> value) HWY_ATTR {
          if (!whole && (row >= extent.end_row || column >= extent.end_column)) return;
          finish(hn::Add(value, bias), extent.pixel + row * extent.image_width + column, start,
                 count);
        });
  };
  int64_t start = 0;
  if (is_whole<F::kOutputSize>(extent)) {
    for (; start + kLanes<T> <= from.channels; start += kLanes<T>)
      transform_vector(start, Whole{}, true);
  }
  for (; start < from.channels; start += kLanes<T>) {
    transform_vector(start, std::min(kLanes<T>, from.channels - start), false);
  }
  if (output.last_pass == nullptr) return;
  int64_t pixels[F::kOutputSize * F::kOutputSize];
  size_t count = 0;
  for (int row = 0; row < extent.end_row; ++row) {
    for (int column = 0; column < extent.end_column; ++column) {
      pixels[count++] = extent.pixel + row * extent.image_width + column;
    }
  }
  output.finish({pixels, count}, from.channels);
}

template <class T, class F>
constexpr WinogradKernels<T> kKernels{F::kInputSize, F::kOutputSize, transform_filter<T, F>,
                                      transform_input<T, F>, transform_output<T, F>};

std::pair<WinogradKernels<float>, WinogradKernels<double>> winograd_kernels(int output_size) {
  using winograd::F2;
  using winograd::F4;
  if (output_size == F2::kOutputSize) return {kKernels<float, F2>, kKernels<double, F2>};
  return {kKernels<float, F4>, kKernels<double, F4>};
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
