#pragma once

#include <cmath>
#include <cstdint>

#include "core/host_device.h"

// Sampling at places that the data gives. A sampler says which source elements make up each point,
// the same for every channel, and each device adds them up:
//
//     template <class Real, class Visit>
//     Real taps(int64_t group, int64_t point, Visit& visit) const;
//
// calls visit(offset, weight) for each tap and returns a constant to go with them. Its arrays are
// contiguous, and hold Real. Every offset is inside the source, whatever they hold.

namespace ndops {

/// An axis of the source.
struct SampledAxis {
  int64_t size = 1;
  int64_t stride = 0;
};

/// NaN becomes `low`.
template <class Real>
NDOPS_HOST_DEVICE Real bounded(Real x, Real low, Real high) {
  return x > low ? (x < high ? x : high) : low;
}

/// Visits those of the four pixels around (y, x) that are inside and have any weight.
template <class Real, class Visit>
NDOPS_HOST_DEVICE void visit_bilinear(SampledAxis rows, SampledAxis columns, int64_t base, Real y,
                                      Real x, Real scale, Visit& visit) {
  if (!(y > -1 && y < static_cast<Real>(rows.size) && x > -1 &&
        x < static_cast<Real>(columns.size))) {
    return;
  }
  const int64_t top = static_cast<int64_t>(y) - (y < 0 ? 1 : 0);
  const int64_t left = static_cast<int64_t>(x) - (x < 0 ? 1 : 0);
  const Real down = y - static_cast<Real>(top);
  const Real across = x - static_cast<Real>(left);
  const int64_t corner = base + top * rows.stride + left * columns.stride;
  const auto visit_row = [&](int64_t offset, Real weight) {
    if (left >= 0) visit(offset, weight * (1 - across));
    if (left + 1 < columns.size && across > 0) visit(offset + columns.stride, weight * across);
  };
  if (top >= 0) visit_row(corner, scale * (1 - down));
  if (top + 1 < rows.size && down > 0) visit_row(corner + rows.stride, scale * down);
}

enum class GridPadding : uint8_t { zeros, border, reflection };

inline constexpr int kMaxGridRank = 3;

struct GridGeometry {
  /// [group, point, rank], with the last axis of the source first.
  const void* grid;
  int64_t points;
  int rank;
  int64_t batch_stride;
  /// In the grid's order.
  SampledAxis axes[kMaxGridRank];
  GridPadding padding;
  bool align_corners;
};

/// Width is the taps along an axis: 1 for nearest, 2 for linear and 4 for cubic.
template <int Width>
struct GridSampler : GridGeometry {
  static constexpr int64_t kNoTap = INT64_MIN;

  template <class Real>
  struct Line {
    int64_t offsets[Width];
    Real weights[Width];
  };

  NDOPS_HOST_DEVICE int64_t offset_of(SampledAxis axis, int64_t index) const {
    if (index >= 0 && index < axis.size) return index * axis.stride;
    if (padding == GridPadding::zeros) return kNoTap;
    if (padding == GridPadding::border || axis.size == 1) {
      return index < 0 ? 0 : (axis.size - 1) * axis.stride;
    }
    // The mirrors stand on the end elements' centres, or else on their outer edges.
    const int64_t edge = align_corners ? 0 : 1;
    const int64_t period = 2 * (axis.size - 1 + edge);
    const int64_t phase = (index < 0 ? -edge - index : index) % period;
    return (phase < axis.size ? phase : period - edge - phase) * axis.stride;
  }

  template <class Real>
  NDOPS_HOST_DEVICE Line<Real> line_of(const Real* place, int k) const {
    Line<Real> line{};
    if (k >= rank) {
      line.weights[0] = 1;
      for (int tap = 1; tap < Width; ++tap) line.offsets[tap] = kNoTap;
      return line;
    }
    const auto size = static_cast<Real>(axes[k].size);
    const Real x = bounded<Real>(
        align_corners ? (place[k] + 1) / 2 * (size - 1) : ((place[k] + 1) * size - 1) / 2, -0x1p40,
        0x1p40);
    const Real whole = Width == 1 ? std::rint(x) : std::floor(x);
    for (int tap = 0; tap < Width; ++tap) {
      const int step = tap - (Width - 1) / 2;
      const Real d = std::abs(x - whole - static_cast<Real>(step));
      line.offsets[tap] = offset_of(axes[k], static_cast<int64_t>(whole) + step);
      // The cubic is Keys's, with the coefficient -0.75.
      line.weights[tap] = Width == 1   ? 1
                          : Width == 2 ? 1 - d
                          : d < 1      ? (Real(1.25) * d - Real(2.25)) * d * d + 1
                                       : (((d - 5) * d + 8) * d - 4) * Real(-0.75);
    }
    return line;
  }

  template <class Real, class Visit>
  NDOPS_HOST_DEVICE Real taps(int64_t group, int64_t point, Visit& visit) const {
    const Real* const place = static_cast<const Real*>(grid) + (group * points + point) * rank;
    const Line<Real> x = line_of(place, 0);
    const Line<Real> y = line_of(place, 1);
    const Line<Real> z = line_of(place, 2);
    for (int k = 0; k < Width; ++k) {
      for (int j = 0; j < Width && z.offsets[k] != kNoTap; ++j) {
        if (y.offsets[j] == kNoTap) continue;
        const int64_t row = group * batch_stride + z.offsets[k] + y.offsets[j];
        const Real weight = z.weights[k] * y.weights[j];
        for (int i = 0; i < Width; ++i) {
          if (x.offsets[i] != kNoTap) visit(row + x.offsets[i], weight * x.weights[i]);
        }
      }
    }
    return 0;
  }
};

/// A group is a box of one image, and its points are a grid over it.
struct BoxGeometry {
  /// [group, 4].
  const void* boxes;
  /// [group], each a place in the batch.
  const int64_t* images;
  int64_t batch_stride;
  SampledAxis rows;
  SampledAxis columns;
  int64_t height;
  int64_t width;
};

/// Boxes are ymin, xmin, ymax, xmax, where 0 and 1 are the centres of the end pixels.
struct CropSampler : BoxGeometry {
  bool nearest;
  double extrapolation;

  template <class Real>
  NDOPS_HOST_DEVICE static Real position(Real start, Real end, Real last, int64_t i,
                                         int64_t count) {
    if (count == 1) return (start + end) / 2 * last;
    return start * last +
           static_cast<Real>(i) * ((end - start) * last / static_cast<Real>(count - 1));
  }

  template <class Real, class Visit>
  NDOPS_HOST_DEVICE Real taps(int64_t group, int64_t point, Visit& visit) const {
    const Real* const box = static_cast<const Real*>(boxes) + 4 * group;
    const auto bottom = static_cast<Real>(rows.size - 1);
    const auto right = static_cast<Real>(columns.size - 1);
    const Real y = position(box[0], box[2], bottom, point / width, height);
    const Real x = position(box[1], box[3], right, point % width, width);
    if (!(y >= 0 && y <= bottom && x >= 0 && x <= right)) return static_cast<Real>(extrapolation);
    visit_bilinear<Real>(rows, columns, images[group] * batch_stride, nearest ? std::round(y) : y,
                         nearest ? std::round(x) : x, 1, visit);
    return 0;
  }
};

/// Boxes are xmin, ymin, xmax, ymax in pixels, and each point is a bin of samples.
struct RoiSampler : BoxGeometry {
  double spatial_scale;
  int64_t sampling_ratio;
  bool aligned;
  /// Whether the taps are weighted for their maximum and not for their mean.
  bool takes_max;

  /// A bin's samples along one axis. Only those from `first` to `end` can be near the image.
  template <class Real>
  struct Samples {
    Real start;
    Real bin;
    Real count;
    Real first;
    int64_t end;

    NDOPS_HOST_DEVICE Real at(int64_t k) const {
      return start + (first + static_cast<Real>(k) + Real(0.5)) * bin / count;
    }
  };

  template <class Real>
  NDOPS_HOST_DEVICE Samples<Real> samples_of(Real from, Real to, int64_t i, int64_t bins,
                                             int64_t size) const {
    const Real shift = aligned ? 0.5 : 0;
    const Real start = from * static_cast<Real>(spatial_scale) - shift;
    const Real length = to * static_cast<Real>(spatial_scale) - shift - start;
    const Real bin = (!aligned && length < 1 ? 1 : length) / static_cast<Real>(bins);
    const Real bin_start = start + static_cast<Real>(i) * bin;
    if (sampling_ratio > 0) {
      return {bin_start, bin, static_cast<Real>(sampling_ratio), 0, sampling_ratio};
    }
    // Several samples are over half a pixel apart, which bounds the work for a huge box.
    const Real count = bounded<Real>(std::ceil(bin), 0, 0x1p60);
    const Real first = bounded<Real>(std::floor((-2 - bin_start) * count / bin) - 1, 0, count);
    const Real most = 2 * static_cast<Real>(size) + 12;
    return {bin_start, bin, count, first,
            static_cast<int64_t>(bounded<Real>(count - first, 0, most))};
  }

  template <class Real, class Visit>
  NDOPS_HOST_DEVICE Real taps(int64_t group, int64_t point, Visit& visit) const {
    const Real* const box = static_cast<const Real*>(boxes) + 4 * group;
    const auto ys = samples_of(box[1], box[3], point / width, height, rows.size);
    const auto xs = samples_of(box[0], box[2], point % width, width, columns.size);
    const auto bottom = static_cast<Real>(rows.size - 1);
    const auto right = static_cast<Real>(columns.size - 1);
    const Real count = ys.count * xs.count;
    int64_t taps = 0;
    const auto count_and_visit = [&](int64_t offset, Real weight) {
      ++taps;
      visit(offset, weight);
    };
    for (int64_t j = 0; j < ys.end; ++j) {
      const Real y = ys.at(j);
      for (int64_t i = 0; i < xs.end; ++i) {
        const Real x = xs.at(i);
        if (!(y >= -1 && y <= bottom + 1 && x >= -1 && x <= right + 1)) continue;
        visit_bilinear<Real>(rows, columns, images[group] * batch_stride,
                             bounded<Real>(y, 0, bottom), bounded<Real>(x, 0, right),
                             takes_max ? 1 : 1 / count, count_and_visit);
      }
    }
    // Each tap that was left out is a zero among the candidates for the maximum.
    return takes_max && taps > 0 && static_cast<Real>(taps) == 4 * count ? -INFINITY : 0;
  }
};

/// The patches of a deformable convolution over one image. A group is an output position, and its
/// points are [kernel tap, offset group], each of which has a run of the image's channels.
struct DeformSampler {
  struct Slide {
    int64_t size;
    int64_t stride;
    int64_t dilation;
    int64_t padding;
  };

  /// [offset group, kernel tap, 2, position], with y before x.
  const void* offsets;
  /// [offset group, kernel tap, position], or null.
  const void* mask;
  SampledAxis rows;
  SampledAxis columns;
  Slide down;
  Slide across;
  int64_t positions;
  int64_t width;
  int64_t offset_groups;
  int64_t offset_group_stride;

  template <class Real, class Visit>
  NDOPS_HOST_DEVICE Real taps(int64_t group, int64_t point, Visit& visit) const {
    const int64_t tap = point / offset_groups;
    const int64_t offset_group = point % offset_groups;
    const int64_t plane = offset_group * down.size * across.size + tap;
    const Real* const shift = static_cast<const Real*>(offsets) + 2 * plane * positions + group;
    const int64_t row =
        group / width * down.stride - down.padding + tap / across.size * down.dilation;
    const auto y = static_cast<Real>(row);
    const auto x = static_cast<Real>(group % width * across.stride - across.padding +
                                     tap % across.size * across.dilation);
    const Real scale =
        mask == nullptr ? 1 : static_cast<const Real*>(mask)[plane * positions + group];
    visit_bilinear<Real>(rows, columns, offset_group * offset_group_stride, y + shift[0],
                         x + shift[positions], scale, visit);
    return 0;
  }
};

}  // namespace ndops
