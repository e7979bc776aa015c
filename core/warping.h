#pragma once

#include <algorithm>

#include "core/color_models.h"
#include "core/homography.h"

// One pixel of a warp. The CPU's vector code does the same operations in the same order.

namespace ndops {

enum class BorderMode : uint8_t { constant, reflect, symmetric, edge, wrap };

/// The longest side of a picture, to which coordinates are clamped too, so that floats hold every
/// index exactly.
inline constexpr int kLongestWarpSide = 1 << 22;
/// Keys's coefficient, as in OpenCV.
inline constexpr float kWarpCubic = -0.75F;

/// An axis of the source. Beyond its ends, a border that repeats takes the index i to the lesser of
/// m = i mod period and turn - m.
struct WarpAxis {
  WarpAxis(int64_t length, BorderMode border) : size(static_cast<int>(length)) {
    if (border == BorderMode::reflect) period = std::max(2 * size - 2, 1);
    if (border == BorderMode::symmetric) period = 2 * size;
    if (border == BorderMode::wrap) period = size;
    turn = border == BorderMode::reflect ? period : 2 * size - 1;
  }

  NDOPS_HOST_DEVICE bool holds(int index) const { return index >= 0 && index < size; }
  NDOPS_HOST_DEVICE int fold(int index) const {
    if (holds(index)) return index;
    if (period == 0) return index < 0 ? 0 : size - 1;
    const int remainder = index % period;
    const int within = remainder < 0 ? remainder + period : remainder;
    return std::min(within, turn - within);
  }

  int size;
  /// 0 for borders that do not repeat.
  int period = 0;
  int turn;
};

/// The pictures that a warp reads, and what lies around them.
struct WarpSource {
  static constexpr int kFills = 4;

  WarpAxis rows;
  WarpAxis columns;
  int64_t channels;
  bool fills_border;
  /// The last serves all further channels.
  float fill[kFills];

  NDOPS_HOST_DEVICE float fill_of(int64_t c) const {
    return c == 0 ? fill[0] : c == 1 ? fill[1] : c == 2 ? fill[2] : fill[3];
  }
};

/// The Taps pixels around a coordinate: 1 for nearest, 2 for linear and 4 for cubic.
template <int Taps>
struct WarpTaps {
  NDOPS_HOST_DEVICE WarpTaps(float coordinate, const WarpAxis& axis) {
    constexpr float kLimit = kLongestWarpSide;
    const float raised = coordinate > -kLimit ? coordinate : -kLimit;
    const float place = raised < kLimit ? raised : kLimit;
    const float whole = Taps == 1 ? std::rint(place) : std::floor(place);
    const float t = place - whole;
    const float rest = 1 - t;
    const int first = static_cast<int>(whole) - (Taps - 1) / 2;
    touches = first > -Taps && first < axis.size;
    for (int i = 0; i < Taps; ++i) {
      inside[i] = axis.holds(first + i);
      index[i] = axis.fold(first + i);
    }
    if constexpr (Taps == 1) weight[0] = 1;
    if constexpr (Taps == 2) {
      weight[0] = rest;
      weight[1] = t;
    }
    if constexpr (Taps == 4) {
      const auto near = [](float d) {
        return ((kWarpCubic + 2) * d - (kWarpCubic + 3)) * d * d + 1;
      };
      weight[0] = kWarpCubic * t * rest * rest;
      weight[1] = near(t);
      weight[2] = near(rest);
      weight[3] = kWarpCubic * t * rest * t;
    }
  }

  int index[Taps];
  float weight[Taps];
  bool inside[Taps];
  bool touches;
};

/// Writes the channels of the result's pixel (x, y).
template <int Taps, class T>
NDOPS_HOST_DEVICE void warp_pixel(const T* image, const WarpSource& source,
                                  const Projection& projection, float x, float y, T* result) {
  const auto coordinate = [&](int axis) {
    return projection.slope(axis) * x + projection.start(axis, y);
  };
  const float source_x = coordinate(0) / coordinate(2);
  const float source_y = coordinate(1) / coordinate(2);
  const WarpTaps<Taps> across(source_x, source.columns);
  const WarpTaps<Taps> down(source_y, source.rows);
  constexpr float kLargest = std::numeric_limits<float>::max();
  const bool is_found = std::abs(source_x) <= kLargest && std::abs(source_y) <= kLargest &&
                        (!source.fills_border || (across.touches && down.touches));
  for (int64_t c = 0; c < source.channels; ++c) {
    const float fill = source.fill_of(c);
    float sum = 0;
    for (int j = 0; j < Taps; ++j) {
      const T* const row = image + int64_t{down.index[j]} * source.columns.size * source.channels;
      float row_sum = 0;
      for (int i = 0; i < Taps; ++i) {
        const bool fills = source.fills_border && !(down.inside[j] && across.inside[i]);
        row_sum += across.weight[i] * (fills ? fill : row[across.index[i] * source.channels + c]);
      }
      sum += down.weight[j] * row_sum;
    }
    const float value = is_found ? sum : fill;
    result[c] = sample_of<T>(std::is_integral_v<T> ? std::rint(value) : value);
  }
}

}  // namespace ndops
