#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/host_device.h"

// The rotated rectangle of least area around a set of points, shared by every device.

namespace ndops {

template <class T>
struct PlanePoint {
  T x;
  T y;
};

/// In double, which is exact for pixels of images with sides up to 2^26.
struct PlaneVector {
  double x;
  double y;

  template <class T>
  NDOPS_HOST_DEVICE static PlaneVector between(const PlanePoint<T>& from, const PlanePoint<T>& to) {
    return {static_cast<double>(to.x) - from.x, static_cast<double>(to.y) - from.y};
  }
  NDOPS_HOST_DEVICE double dot(const PlaneVector& other) const { return x * other.x + y * other.y; }
  NDOPS_HOST_DEVICE double cross(const PlaneVector& other) const {
    return x * other.y - y * other.x;
  }
};

/// Andrew's monotone chain. point_at(i, point) gives the points in order of y and then x, and
/// returns false for one that is absent. `hull` has room for 2 * count. Returns its size.
template <class T, class PointAt>
NDOPS_HOST_DEVICE int64_t convex_hull(const PointAt& point_at, int64_t count, PlanePoint<T>* hull) {
  int64_t size = 0;
  int64_t fixed = 1;
  for (int64_t step = 0; step < 2 * count; ++step) {
    if (step == count) fixed = size;
    PlanePoint<T> next{};
    if (!point_at(step < count ? step : 2 * count - 1 - step, next)) continue;
    if (size > 0 && hull[size - 1].x == next.x && hull[size - 1].y == next.y) continue;
    while (size > fixed && PlaneVector::between(hull[size - 2], hull[size - 1])
                                   .cross(PlaneVector::between(hull[size - 1], next)) <= 0) {
      --size;
    }
    hull[size++] = next;
  }
  return size > 1 ? size - 1 : size;  // The first point has come round again.
}

struct RotatedRect {
  PlaneVector centre;
  /// Along the width, of length 1.
  PlaneVector direction;
  double width;
  double height;
};

/// Rotating calipers: the best rectangle has a side along an edge of the hull, and the points that
/// touch its other sides only move forwards as that edge does. No points give NaN.
template <class T>
NDOPS_HOST_DEVICE RotatedRect enclose_hull(const PlanePoint<T>* hull, int64_t size) {
  if (size == 0) return {{NAN, NAN}, {NAN, NAN}, NAN, NAN};
  RotatedRect best{{static_cast<double>(hull[0].x), static_cast<double>(hull[0].y)}, {1, 0}, 0, 0};
  if (size == 1) return best;
  const auto at = [&](int64_t i) { return hull[i < size ? i : i - size]; };
  double least = INFINITY;
  int64_t ahead = 0;
  int64_t across = 0;
  int64_t behind = 0;
  for (int64_t i = 0; i < size; ++i) {
    const PlaneVector edge = PlaneVector::between(at(i), at(i + 1));
    // From `point`, or from `floor` if that is later, along the edges that lead in this direction.
    const auto farthest = [&](int64_t point, int64_t floor, PlaneVector direction) {
      if (point < floor) point = floor;
      while (point < i + size &&
             direction.dot(PlaneVector::between(at(point), at(point + 1))) > 0) {
        ++point;
      }
      return point;
    };
    ahead = farthest(ahead, i + 1, edge);
    across = farthest(across, ahead, {-edge.y, edge.x});
    behind = farthest(behind, across, {-edge.x, -edge.y});
    // All three are multiplied by the edge's length.
    const double front = edge.dot(PlaneVector::between(at(i), at(ahead)));
    const double back = edge.dot(PlaneVector::between(at(i), at(behind)));
    const double depth = edge.cross(PlaneVector::between(at(i), at(across)));
    const double square = edge.dot(edge);
    const double area = (front - back) * depth / square;
    if (!(area < least)) continue;
    least = area;
    const double length = std::sqrt(square);
    const double middle = (front + back) / 2;
    best = {{at(i).x + (edge.x * middle - edge.y * depth / 2) / square,
             at(i).y + (edge.y * middle + edge.x * depth / 2) / square},
            {edge.x / length, edge.y / length},
            (front - back) / length,
            std::abs(depth) / length};
  }
  return best;
}

/// Grows rectangles and writes them as rows of [rect, 5] and [rect, 4, 2].
struct RectWriter {
  double unclip;
  double margin;
  float* rects;
  float* corners;

  NDOPS_HOST_DEVICE void write(int64_t row, RotatedRect rect) const {
    // Quarter turns bring the angle into (-45, 45].
    for (int turn = 0; turn < 3; ++turn) {
      const PlaneVector along = rect.direction;
      if (along.y > -along.x && along.y <= along.x) break;
      rect = {rect.centre, {-along.y, along.x}, rect.height, rect.width};
    }
    const double perimeter = 2 * (rect.width + rect.height);
    const double growth =
        margin + (perimeter > 0 ? rect.width * rect.height * unclip / perimeter : 0);
    const double half_width = rect.width / 2 + growth;
    const double half_height = rect.height / 2 + growth;
    const PlaneVector along = rect.direction;
    float* const out = rects + 5 * row;
    out[0] = static_cast<float>(rect.centre.x);
    out[1] = static_cast<float>(rect.centre.y);
    out[2] = static_cast<float>(2 * half_width);
    out[3] = static_cast<float>(2 * half_height);
    out[4] = static_cast<float>(std::atan2(along.y, along.x) * (180 / std::numbers::pi) + 0.0);
    for (int corner = 0; corner < 4; ++corner) {
      const double right = corner == 1 || corner == 2 ? half_width : -half_width;
      const double down = corner >= 2 ? half_height : -half_height;
      float* const point = corners + 8 * row + 2 * corner;
      point[0] = static_cast<float>(rect.centre.x + right * along.x - down * along.y);
      point[1] = static_cast<float>(rect.centre.y + right * along.y + down * along.x);
    }
  }
};

/// The first and last pixel that a label has in one row. Without any, `first` is the greater.
struct RowSpan {
  int32_t first = INT32_MAX;
  int32_t last = -1;
};

/// `spans` are of the rows from `top` on, and `hull` has room for 4 * rows.
NDOPS_HOST_DEVICE inline RotatedRect enclose_spans(const RowSpan* spans, int32_t top, int64_t rows,
                                                   PlanePoint<int32_t>* hull) {
  const auto point_at = [&](int64_t i, PlanePoint<int32_t>& point) {
    const RowSpan span = spans[i / 2];
    point = {i % 2 == 0 ? span.first : span.last, static_cast<int32_t>(top + i / 2)};
    return span.first <= span.last;
  };
  return enclose_hull(hull, convex_hull(point_at, 2 * rows, hull));
}

/// `points` are in order of y and then x, and `hull` has room for twice as many.
NDOPS_HOST_DEVICE inline RotatedRect enclose_sorted(const PlanePoint<double>* points, int64_t count,
                                                    PlanePoint<double>* hull) {
  bool is_finite = true;
  const auto point_at = [&](int64_t i, PlanePoint<double>& point) {
    point = points[i];
    is_finite = is_finite && std::isfinite(point.x) && std::isfinite(point.y);
    return is_finite;
  };
  const int64_t size = convex_hull(point_at, count, hull);
  return enclose_hull(hull, is_finite ? size : 0);
}

}  // namespace ndops
