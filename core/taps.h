#pragma once

#include <cstdint>
#include <utility>

#include "ndops/function_ref.h"
#include "ndops/tensor.h"

// The tables behind every resize and blur. The host builds them, and each device applies them.

namespace ndops {

/// Pillow's weights for uint8 are integers with this many fractional bits.
inline constexpr int kFixedPointBits = 22;

/// How one axis is resampled: output i is the weighted sum of the width() inputs from first[i] on.
/// Borders are folded into the weights, so every window lies inside the source.
struct NDOPS_API Taps {
  int64_t source_size = 0;
  /// int64 [size], on the CPU.
  Tensor first{};
  /// float64 [size, width], on the CPU. Each row sums to one.
  Tensor weights{};

  int64_t size() const { return first.size(); }
  int64_t width() const { return weights.shape()[1]; }
  bool is_identity() const;
  /// The weights as float64, float32 or, in fixed point, int32.
  Tensor weights_as(DType dtype) const;
};

enum class Filter : uint8_t { box, triangle, cubic, mitchell, gaussian, lanczos };

/// What a window sees beyond the ends of the axis a b c d.
enum class Border : uint8_t {
  repeat,   ///< a a | a b c d | d d
  mirror,   ///< c b | a b c d | c b
  exclude,  ///< Nothing: the other weights grow to make up for it.
};

struct FilterShape {
  Filter filter = Filter::triangle;
  /// Keys's coefficient for cubic, and the number of lobes for lanczos.
  double parameter = 0;
  /// Widens the filter. Antialiasing sets it to the factor by which the axis shrinks.
  double stretch = 1;
  Border border = Border::repeat;
};

// Each takes sizes of at least 1. In coordinates, element k covers k to k + 1.

/// Output i is the input index(i), rounded down and clamped to the axis. It is asked in order.
Taps picking_taps(int64_t source_size, int64_t size, FunctionRef<double(int64_t)> index);
NDOPS_API Taps identity_taps(int64_t size);

/// Output i is the filter centred on the finite coordinate centre(i).
Taps filter_taps(int64_t source_size, int64_t size, const FilterShape& shape,
                 FunctionRef<double(int64_t)> centre);

/// Output i is the mean over the interval span(i), which is at most `longest` long.
Taps coverage_taps(int64_t source_size, int64_t size, double longest,
                   FunctionRef<std::pair<double, double>(int64_t)> span);

/// Slides a kernel of odd length over the axis, centred on each element.
Taps sliding_taps(int64_t size, std::span<const double> kernel, Border border);

}  // namespace ndops
