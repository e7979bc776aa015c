#pragma once

#include <cmath>
#include <cstdint>

#include "core/host_device.h"

namespace ndops {

/// A box with its corners in order. Overlaps do not depend on which axis is which.
struct Extent {
  float top;
  float left;
  float bottom;
  float right;

  /// From two opposite corners, or from a centre and two lengths.
  NDOPS_HOST_DEVICE static Extent of(const float* box, bool centred) {
    const float y = centred ? box[0] - box[2] / 2 : box[0];
    const float x = centred ? box[1] - box[3] / 2 : box[1];
    const float other_y = centred ? box[0] + box[2] / 2 : box[2];
    const float other_x = centred ? box[1] + box[3] / 2 : box[3];
    return {y < other_y ? y : other_y, x < other_x ? x : other_x, y < other_y ? other_y : y,
            x < other_x ? other_x : x};
  }

  NDOPS_HOST_DEVICE float area() const { return (bottom - top) * (right - left); }
};

/// Intersection over union. It is 0 for a box without area or with a NaN.
NDOPS_HOST_DEVICE inline float overlap_of(const Extent& a, const Extent& b) {
  const float height =
      (a.bottom < b.bottom ? a.bottom : b.bottom) - (a.top > b.top ? a.top : b.top);
  const float width = (a.right < b.right ? a.right : b.right) - (a.left > b.left ? a.left : b.left);
  const float shared = (height > 0 ? height : 0) * (width > 0 ? width : 0);
  const float ratio = shared / (a.area() + b.area() - shared);
  return ratio > 0 ? ratio : 0;
}

/// A cheap test that every pair with an overlap passes. It has no branches, so it vectorises.
NDOPS_HOST_DEVICE inline int touches(const Extent& a, const Extent& b) {
  return static_cast<int>(a.top <= b.bottom) & static_cast<int>(a.bottom >= b.top) &
         static_cast<int>(a.left <= b.right) & static_cast<int>(a.right >= b.left);
}

/// How a list of boxes is thinned out: the best that is left is picked, and the rest suffer for
/// their overlap with it.
struct Suppression {
  /// The most boxes to pick from a list, from 1 to their number.
  int64_t limit = 1;
  float overlap_threshold = 0;
  /// Only scores above it count.
  float score_threshold = 0;
  /// If positive, overlaps lower scores in place of removing boxes.
  float sigma = 0;
  bool centred = false;
  /// Whether a matrix [box, box] of overlaps stands in for the boxes.
  bool has_overlaps = false;

  /// The score of `box` once `picked` is picked, or minus infinity if it is out.
  NDOPS_HOST_DEVICE float rescored(float score, const float* boxes, int64_t count, int64_t box,
                                   int64_t picked) const {
    const float overlap = has_overlaps ? boxes[box * count + picked]
                                       : overlap_of(Extent::of(boxes + 4 * box, centred),
                                                    Extent::of(boxes + 4 * picked, centred));
    if (sigma == 0) return overlap > overlap_threshold ? -INFINITY : score;
    return overlap == 0 ? score : score * std::exp(-0.5F / sigma * overlap * overlap);
  }
};

}  // namespace ndops
