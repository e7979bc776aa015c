#pragma once

#include <type_traits>

#include "helpers_cuda/convolution/layer.h"
#include "helpers_cuda/kernels/convert.cuh"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"
#include "helpers_cuda/kernels/pack.cuh"

// How convolution kernels reach their tensors, whatever the dtype and strides, so that none is ever
// copied first. All have three spatial axes, of which the leading ones may have size 1.

namespace ndops::cuda {

inline constexpr int kAxes = 3;

/// The type in which elements of S are summed.
template <class S>
using Wide = std::conditional_t<HalfFloat<S>, float, S>;

template <class S>
inline constexpr int kChannelsEach = Pack<Wide<S>>::kSize;

struct Position {
  int64_t image;
  int64_t z;
  int64_t y;
  int64_t x;
};

/// A window dimension over an input's axis. Reversal is already in the packed weights.
struct Axis {
  /// The input index under an output's tap, or -1 for padding and holes.
  __device__ int64_t source(int64_t output, int64_t tap) const {
    int64_t place = output * window.stride + tap * window.window_dilation - window.padding_low;
    if (place < 0) return -1;
    if (window.base_dilation != 1) {
      const auto [index, past] = holes.divide(place);
      if (past != 0) return -1;
      place = index;
    }
    return place < inputs ? place : -1;
  }

  WindowDimension window{};
  int64_t inputs = 1;
  int64_t outputs = 1;
  Divider holes{};
};

/// The outputs in row-major order, in tiles of some rows and columns.
class Tiling {
 public:
  explicit Tiling(const ConvolutionSpec& spec, int rows = 1, int columns = 1)
      : rows_(rows), columns_(columns) {
    const int rank = spec.window.rank();
    for (int i = 0; i < rank; ++i) {
      const WindowDimension& window = spec.window[i];
      axes[kAxes - rank + i] = {window, spec.input[1 + i], spec.output[1 + i],
                                Divider(window.base_dilation)};
    }
    deep_ = Divider(axes[0].outputs);
    down_ = Divider(ceil_divide(axes[1].outputs, rows));
    across_ = Divider(ceil_divide(axes[2].outputs, columns));
    count_ = spec.output[0] * deep_.divisor() * down_.divisor() * across_.divisor();
  }

  int64_t count() const { return count_; }

  /// The first output of a tile.
  __device__ Position corner(int64_t tile) const {
    const auto [line, x] = across_.divide(tile);
    const auto [plane, y] = down_.divide(line);
    const auto [image, z] = deep_.divide(plane);
    return {image, z, y * rows_, x * columns_};
  }

  Axis axes[kAxes];

 private:
  int rows_;
  int columns_;
  Divider deep_;
  Divider down_;
  Divider across_;
  int64_t count_;
};

/// A tensor of [batch, spatial..., channels], or none.
template <class S>
class Images {
 public:
  explicit Images(const Tensor& tensor) {
    if (!tensor.defined()) return;
    data_ = const_cast<S*>(tensor.data<S>());
    const Strides& strides = tensor.strides();
    const int rank = tensor.rank() - 2;
    image_stride_ = strides[0];
    for (int i = 0; i < rank; ++i) strides_[kAxes - rank + i] = strides[1 + i];
    if (tensor.dim(-1) > 1) channel_stride_ = strides.back();
  }

  __device__ bool exists() const { return data_ != nullptr; }
  bool has_dense_channels() const { return channel_stride_ == 1; }

  /// Size channels from `channel` on, of which `count` are wanted; zeros for the rest.
  template <int Size>
  __device__ Pack<Wide<S>, Size> load(Position at, int64_t channel, int64_t count = Size) const {
    const S* const first = address(at, channel);
    Pack<S, Size> stored{};
    if (Size > 1 && channel_stride_ == 1) {
      stored = Pack<S, Size>::load_some(first, count);
    } else {
#pragma unroll
      for (int i = 0; i < Size; ++i) {
        if (i < count) stored[i] = first[i * channel_stride_];
      }
    }
    Pack<Wide<S>, Size> values;
#pragma unroll
    for (int i = 0; i < Size; ++i) values[i] = convert_on_card<Wide<S>>(stored[i]);
    return values;
  }

  template <int Size>
  __device__ void store(Position at, int64_t channel, int64_t count,
                        const Pack<Wide<S>, Size>& values) const {
    S* const first = address(at, channel);
    Pack<S, Size> stored;
#pragma unroll
    for (int i = 0; i < Size; ++i) stored[i] = convert_on_card<S>(values[i]);
    if (Size > 1 && channel_stride_ == 1) return stored.store_some(first, count);
#pragma unroll
    for (int i = 0; i < Size; ++i) {
      if (i < count) first[i * channel_stride_] = stored[i];
    }
  }

 private:
  __device__ S* address(Position at, int64_t channel) const {
    return data_ + at.image * image_stride_ + at.z * strides_[0] + at.y * strides_[1] +
           at.x * strides_[2] + channel * channel_stride_;
  }

  S* data_ = nullptr;
  int64_t image_stride_ = 0;
  int64_t strides_[kAxes] = {};
  int64_t channel_stride_ = 1;
};

/// Out of line, as kernels finish many sums in unrolled loops.
template <class T>
__device__ __attribute__((noinline)) T curve(Activator<T> activator, T x) {
  return activator(x);
}

/// Turns sums into results: adds the bias and the residual, activates, and stores.
template <class S>
struct Finisher {
  using T = Wide<S>;

  explicit Finisher(const LayerCall& call)
      : y(call.y),
        residual(call.residual),
        bias(data_or_null<T>(call.layer.bias)),
        activator(call.layer.spec.epilogue.activator.as<T>()),
        residual_last(call.layer.spec.epilogue.residual_last) {}

  template <int Size>
  __device__ void finish(Position at, int64_t channel, int64_t count, Pack<T, Size> sums) const {
    const auto add = [&](const Pack<T, Size>& terms) {
#pragma unroll
      for (int i = 0; i < Size; ++i) sums[i] += terms[i];
    };
    if (bias != nullptr) add(Pack<T, Size>::load_some(bias + channel, count));
    Pack<T, Size> residuals{};
    if (residual.exists()) residuals = residual.template load<Size>(at, channel, count);
    if (residual.exists() && !residual_last) add(residuals);
#pragma unroll
    for (int i = 0; i < Size; ++i) {
      sums[i] = activator.kind == Activation::clip ? activator(sums[i]) : curve(activator, sums[i]);
    }
    if (residual.exists() && residual_last) add(residuals);
    y.store(at, channel, count, sums);
  }

  Images<S> y;
  Images<S> residual;
  const T* bias;
  Activator<T> activator;
  bool residual_last;
};

/// Gives each thread a tile and a few channels of one group. Neighbouring threads take whichever of
/// the two is closer in the memory of `images`, so that channels-first tensors are coalesced too.
class Shares {
 public:
  struct Share {
    int64_t tile;
    int64_t group;
    /// The first channel, within the group and among all.
    int64_t member;
    int64_t channel;
    /// The channels from there to the group's end.
    int64_t count;
  };

  template <class S>
  Shares(const Images<S>& images, int64_t tiles, int64_t groups, int64_t group_size, int each)
      : by_channels_(images.has_dense_channels()),
        each_(each),
        group_size_(group_size),
        packs_(ceil_divide(group_size, each)),
        neighbours_(by_channels_ ? groups * packs_.divisor() : tiles),
        count_(tiles * groups * packs_.divisor()) {}

  Grid grid() const { return thread_for_each(count_); }
  __device__ Items items() const { return thread_items(count_); }

  __device__ Share operator[](int64_t item) const {
    const auto [slow, fast] = neighbours_.divide(item);
    const auto [group, pack] = packs_.divide(by_channels_ ? fast : slow);
    const int64_t member = pack * each_;
    return {by_channels_ ? slow : fast, group, member, group * group_size_ + member,
            group_size_ - member};
  }

 private:
  bool by_channels_;
  int each_;
  int64_t group_size_;
  Divider packs_;
  Divider neighbours_;
  int64_t count_;
};

}  // namespace ndops::cuda
