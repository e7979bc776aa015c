#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "blas/packed_gemm.h"
#include "core/slots/convolution.h"
#include "helpers/convolution/filter_reader.h"

namespace ndops::cpu {

/// The channels of a convolution.
struct Channels {
  int64_t groups;
  int64_t inputs;   ///< Of each group.
  int64_t outputs;  ///< Of each group.

  int64_t all_inputs() const { return groups * inputs; }
  int64_t all_outputs() const { return groups * outputs; }
  bool is_depthwise() const { return inputs == 1; }
};

/// The indices from `begin` up to `end`.
struct Part {
  Part(int64_t first, int64_t after) : begin(first), end(after) {}
  /// Part `index` of `parts` nearly equal ranges that cover 0 to `count`.
  Part(int64_t count, int64_t parts, int64_t index)
      : begin(index * (count / parts) + std::min(index, count % parts)),
        end(begin + count / parts + (index < count % parts ? 1 : 0)) {}

  int64_t size() const { return end - begin; }

  int64_t begin;
  int64_t end;
};

/// A window dimension over an image's axis. The low padding and the number of outputs say which
/// results are wanted; the high padding means nothing.
struct Axis {
  WindowDimension window{};
  int64_t inputs = 1;
  int64_t outputs = 1;
};

/// The pixels of a convolution, or of a band of one.
struct Geometry {
  int64_t batch = 1;
  /// Depth, height and width. Fewer spatial axes than three get leading ones of size 1.
  std::array<Axis, 3> axes{};

  static Geometry of(const ConvolutionSpec& spec) {
    Geometry geometry{spec.input[0]};
    const int rank = spec.window.rank();
    for (int axis = 0; axis < rank; ++axis) {
      geometry.axes[3 - rank + axis] = {spec.window[axis], spec.input[1 + axis],
                                        spec.output[1 + axis]};
    }
    return geometry;
  }

  const Axis& down() const { return axes[1]; }
  const Axis& across() const { return axes[2]; }
  int64_t output_pixels() const {
    return batch * axes[0].outputs * axes[1].outputs * axes[2].outputs;
  }
  int64_t taps() const { return axes[0].window.size * axes[1].window.size * axes[2].window.size; }
  /// Under base dilation, about one tap in this many meets an input.
  int64_t taps_per_input() const {
    int64_t taps = 1;
    for (const Axis& axis : axes) taps *= std::min(axis.window.size, axis.window.base_dilation);
    return taps;
  }
};

/// Images to convolve, with a row of channels for each pixel.
template <class T>
struct Images {
  Geometry geometry;
  blas::Rows<const T> x;
  blas::Output<T> output;
};

/// Images whose rows of pixels are contiguous in each channel, as channels-first ones are.
template <class T>
struct Planes {
  const Geometry& geometry;
  /// [batch, height, width, channels], of T.
  const Tensor& x;
  const Tensor& y;
  const T* bias;
  const Epilogue& epilogue;
};

/// Adds all that finishing `columns` of some pixels touches.
template <class T>
void prefetch_output(blas::Prefetcher& prefetcher, const blas::Output<T>& output, Part pixels,
                     int64_t columns) {
  prefetcher.add(output.values, pixels.begin, pixels.size(), columns);
  prefetcher.add(output.residual ? output.residual : output.late_residual, pixels.begin,
                 pixels.size(), columns);
}

/// A way to convolve in float or double, holding its packed weights.
template <class T>
class Algorithm {
 public:
  virtual ~Algorithm() = default;
  virtual void run(const LaunchContext& context, const Images<T>& images) const = 0;
  /// Returns false, having done nothing, unless it can convolve them where they lie.
  virtual bool run_planes(const LaunchContext& /*context*/, const Planes<T>& /*planes*/) const {
    return false;
  }
  /// Bands of a multiple of this many rows give the same bits as the whole, and waste no work.
  virtual int64_t row_multiple() const { return 2; }
};

/// What an algorithm is made from.
struct Filter {
  Channels channels;
  Geometry geometry;
  const Window& window;
  /// [spatial..., inputs, all outputs], for a FilterReader.
  const Tensor& weights;
  WeightPacker packed;
};

template <class T>
std::unique_ptr<Algorithm<T>> make_gemm_algorithm(const LaunchContext& context,
                                                  const Filter& filter);

/// For a depthwise filter, the input must have a copy of each channel for each of its outputs.
template <class T>
std::unique_ptr<Algorithm<T>> make_direct_algorithm(const LaunchContext& context,
                                                    const Filter& filter);

/// `tile_size` is that of the output: 2 or 4. With `keeps_filters`, see FilterProduct.
template <class T>
std::unique_ptr<Algorithm<T>> make_winograd_algorithm(const LaunchContext& context,
                                                      const Filter& filter, int tile_size,
                                                      bool keeps_filters);

/// The algorithm that the cost model expects to be fastest, on vectors of `lanes` elements. It
/// depends on nothing else: not on timing, threads or cache sizes.
ConvolutionAlgorithm choose_algorithm(const ConvolutionSpec& spec, const Channels& channels,
                                      int64_t lanes, int64_t element_bytes);

/// Likewise, whether winograd_4x4 is faster with the filters left as they are; see FilterProduct.
bool winograd_keeps_filters(const ConvolutionSpec& spec, const Channels& channels, int64_t lanes,
                            int64_t element_bytes);

}  // namespace ndops::cpu
