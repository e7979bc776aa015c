// Estimates each algorithm's time on one core, in cycles. The constants are rounded from
// measurements of bench/convolution_bench.cc; only their ratios matter.

#include <algorithm>
#include <cmath>
#include <limits>

#include "helpers/convolution/algorithm.h"
#include "helpers/convolution/winograd_kernels.h"

namespace ndops::cpu {
namespace {

/// A vector multiply-add in the GEMM micro-kernel.
constexpr double kGemmStep = 0.55;
/// One that also loads its input, in the direct kernels.
constexpr double kDirectStep = 1;
/// Starting a tap's loop, for each row and panel.
constexpr double kTapStart = 1.5;
/// Summing a vector's lanes and storing the one result.
constexpr double kLaneSum = 24;
/// One that also transforms its filter.
constexpr double kFilterStep = 1;
/// Taking a vector through a Winograd transform, to or from L2.
constexpr double kTransformStep = 6;
/// In a network, the other layers have pushed a layer's weights out of the core's cache.
constexpr double kStreamedBytesPerCycle = 4;
/// Winograd weights beyond this do not stay there either, and come again for each block of tiles.
constexpr double kCachedBytes = 640 << 10;
constexpr double kBlockTiles = 30;

constexpr double kNever = std::numeric_limits<double>::infinity();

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
    const double weights = channels_.all_outputs() * taps_ * vectors(channels_.inputs);
    // The kernel works out whole tiles.
    const double pixels = std::max<double>(pixels_, blas::kTileRows);
    return with_streaming(pixels * (weights * kDirectStep + channels_.all_outputs() * kLaneSum),
                          weights);
  }

  double gemm() const {
    const double starts = pixels_ * taps_ * channels_.groups * kTapStart;
    return with_streaming(pixels_ * weight_vectors(taps_) * kGemmStep + starts,
                          weight_vectors(taps_));
  }

  double winograd(int size) const {
    if (!winograd_serves(spec_.window)) return kNever;
    const double weights = weight_vectors(points(size));
    const double blocks =
        weights * vector_bytes_ > kCachedBytes ? std::ceil(tiles(size) / kBlockTiles) : 1;
    const double starts = points(size) * channels_.groups * kTapStart;
    return with_streaming(tiles(size) * (weights * kGemmStep + starts), weights * blocks) +
           transforms(size);
  }

  double winograd_from_filters() const {
    constexpr int64_t kSet = FilterProduct<float>::kTiles;
    if (!winograd_serves(spec_.window) || lanes_ != 16 || channels_.inputs == 0) return kNever;
    const double arithmetic =
        std::ceil(tiles(4) / kSet) * kSet * weight_vectors(points(4)) * kFilterStep;
    return with_streaming(arithmetic, weight_vectors(taps_)) + transforms(4);
  }

 private:
  double vectors(int64_t count) const { return static_cast<double>(ceil_divide(count, lanes_)); }
  double output_vectors() const { return channels_.groups * vectors(channels_.outputs); }

  double weight_vectors(double matrices) const {
    return matrices * channels_.inputs * output_vectors();
  }
  static double points(int size) { return (size + 2) * (size + 2); }
  double tiles(int size) const {
    return static_cast<double>(spec_.output[0]) * ceil_divide(spec_.output[1], size) *
           ceil_divide(spec_.output[2], size);
  }
  double transforms(int size) const {
    const double transformed = channels_.groups * vectors(channels_.inputs) + output_vectors();
    return tiles(size) * points(size) * transformed * kTransformStep;
  }

  /// Streaming the weights overlaps most of the arithmetic.
  double with_streaming(double arithmetic, double streamed_vectors) const {
    const double streaming = streamed_vectors * vector_bytes_ / kStreamedBytesPerCycle;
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
                   std::pair(std::min(model.winograd(4), model.winograd_from_filters()),
                             ConvolutionAlgorithm::winograd_4x4)})
      .second;
}

bool winograd_keeps_filters(const ConvolutionSpec& spec, const Channels& channels, int64_t lanes,
                            int64_t element_bytes) {
  const CostModel model(spec, channels, lanes, element_bytes);
  return model.winograd_from_filters() < model.winograd(4);
}

}  // namespace ndops::cpu
