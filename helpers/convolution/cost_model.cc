// Estimates each algorithm's time on one core, in cycles. The constants are rounded from
// measurements of bench/convolution_bench.cc; only their ratios matter.

#include <algorithm>
#include <limits>

#include "helpers/convolution/algorithm.h"

namespace ndops::cpu {
namespace {

/// A vector multiply-add in the GEMM micro-kernel.
constexpr double kGemmStep = 0.55;
/// One that also loads its input, in the direct kernels.
constexpr double kDirectStep = 1;
/// Starting a tap's loop, for each row and panel.
constexpr double kTapStart = 1.5;
/// Summing a vector's lanes and storing the one result.
constexpr double kLaneSum = 6;
/// Taking a vector through a Winograd transform, to or from L2.
constexpr double kTransformStep = 5;
/// Weights beyond this do not stay in a core's cache, and arrive at the rate below.
constexpr double kCachedBytes = 1 << 20;
constexpr double kStreamedBytesPerCycle = 4;

class CostModel {
 public:
  CostModel(const ConvolutionSpec& spec, const Channels& channels, int64_t lanes,
            int64_t element_bytes)
      : spec_(spec), channels_(channels), lanes_(lanes), vector_bytes_(lanes * element_bytes) {
    for (int axis = 0; axis + 1 < spec.output.size(); ++axis) pixels_ *= spec.output[axis];
    for (const WindowDimension& dimension : spec.window.dimensions()) taps_ *= dimension.size;
  }

  double direct() const {
    if (channels_.is_depthwise()) {
      // Several outputs a channel need that channel copied for each.
      const double copies = channels_.outputs > 1 ? channels_.all_outputs() : 0;
      return pixels_ * (taps_ * vectors(channels_.all_outputs()) * kDirectStep + copies);
    }
    const double weight_vectors = channels_.all_outputs() * taps_ * vectors(channels_.inputs);
    // The kernel works out whole tiles.
    const double pixels = std::max<double>(pixels_, blas::kTileRows);
    return with_streaming(
        pixels * (weight_vectors * kDirectStep + channels_.all_outputs() * kLaneSum),
        weight_vectors);
  }

  double gemm() const { return product(pixels_, taps_); }

  double winograd(int size) const {
    if (!winograd_serves(spec_.window)) return std::numeric_limits<double>::infinity();
    const double tiles = static_cast<double>(spec_.output[0]) * ceil_divide(spec_.output[1], size) *
                         ceil_divide(spec_.output[2], size);
    const double points = (size + 2) * (size + 2);
    const double transformed = vectors(channels_.all_inputs()) + output_vectors();
    return product(tiles, points) + tiles * points * transformed * kTransformStep;
  }

 private:
  double vectors(int64_t count) const { return static_cast<double>(ceil_divide(count, lanes_)); }
  double output_vectors() const { return channels_.groups * vectors(channels_.outputs); }

  /// `rows` by `matrices` matrices of weights.
  double product(double rows, double matrices) const {
    const double weight_vectors = matrices * channels_.inputs * output_vectors();
    const double arithmetic =
        rows * (weight_vectors * kGemmStep + matrices * channels_.groups * kTapStart);
    return with_streaming(arithmetic, weight_vectors);
  }

  /// Streaming the weights overlaps most of the arithmetic.
  double with_streaming(double arithmetic, double weight_vectors) const {
    const double bytes = weight_vectors * vector_bytes_;
    const double streaming = bytes > kCachedBytes ? bytes / kStreamedBytesPerCycle : 0;
    return std::max(arithmetic, streaming) + std::min(arithmetic, streaming) / 4;
  }

  const ConvolutionSpec& spec_;
  Channels channels_;
  int64_t lanes_;
  double vector_bytes_;
  double pixels_ = 1;
  double taps_ = 1;
};

}  // namespace

ConvolutionAlgorithm choose_algorithm(const ConvolutionSpec& spec, const Channels& channels,
                                      int64_t lanes, int64_t element_bytes) {
  const CostModel model(spec, channels, lanes, element_bytes);
  // A tie goes to the more accurate.
  return std::min({std::pair(model.gemm(), ConvolutionAlgorithm::gemm),
                   std::pair(model.direct(), ConvolutionAlgorithm::direct),
                   std::pair(model.winograd(2), ConvolutionAlgorithm::winograd_2x2),
                   std::pair(model.winograd(4), ConvolutionAlgorithm::winograd_4x4)})
      .second;
}

}  // namespace ndops::cpu
