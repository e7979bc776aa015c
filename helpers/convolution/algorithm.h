#pragma once

#include <memory>

#include "blas/packed_gemm.h"
#include "core/slots/convolution.h"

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

/// Contiguous, channels-last images to convolve. They may be a band of a larger job, so the
/// window's low padding and the output's shape say which results are wanted.
template <class T>
struct Images {
  const T* x;
  const Shape& input_shape;
  const Shape& output_shape;
  const Window& window;
  blas::Output<T> output;
};

/// A way to convolve in float or double, holding its packed weights.
template <class T>
class Algorithm {
 public:
  virtual ~Algorithm() = default;
  virtual void run(const LaunchContext& context, const Images<T>& images) const = 0;
};

/// What an algorithm is made from.
struct Filter {
  Channels channels;
  int64_t taps;
  /// Gives the weights as contiguous [taps, inputs, all outputs] in the compute type, with any
  /// reversal done.
  FunctionRef<Tensor()> weights;
  WeightPacker packed;
};

template <class T>
std::unique_ptr<Algorithm<T>> make_gemm_algorithm(const LaunchContext& context,
                                                  const Filter& filter);

/// For a depthwise filter, the input must have a copy of each channel for each of its outputs.
template <class T>
std::unique_ptr<Algorithm<T>> make_direct_algorithm(const LaunchContext& context,
                                                    const Filter& filter);

/// `tile_size` is that of the output: 2 or 4.
template <class T>
std::unique_ptr<Algorithm<T>> make_winograd_algorithm(const LaunchContext& context,
                                                      const Filter& filter, int tile_size);

/// The algorithm that the cost model expects to be fastest, on vectors of `lanes` elements. It
/// depends on nothing else: not on timing, threads or cache sizes.
ConvolutionAlgorithm choose_algorithm(const ConvolutionSpec& spec, const Channels& channels,
                                      int64_t lanes, int64_t element_bytes);

}  // namespace ndops::cpu
