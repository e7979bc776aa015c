#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "core/host_device.h"

// Projective maps of the plane, as row-major 3 by 3 matrices that multiply (x, y, 1). A map that
// does not exist is all NaN.

namespace ndops {

struct Vector3 {
  double at[3];
};

NDOPS_HOST_DEVICE inline Vector3 cross(const Vector3& a, const Vector3& b) {
  return {{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
           a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

/// Twice the signed area of a triangle of the (x, y) pairs at three positions.
NDOPS_HOST_DEVICE inline double triangle_area(const double* points, int a, int b, int c) {
  const auto from_a = [&](int point, int axis) {
    return points[2 * point + axis] - points[2 * a + axis];
  };
  return from_a(b, 0) * from_a(c, 1) - from_a(b, 1) * from_a(c, 0);
}

/// Writes the map that takes four (x, y) pairs to four others, scaled to end in 1 unless it ends
/// in 0. There is none if three points of either four lie on a line.
///
/// It is a sum of three terms. Term i is zero at the other two of the first three points and takes
/// point i to its target, and the terms' weights make the fourth point land.
NDOPS_HOST_DEVICE inline void solve_homography(const double* from, const double* to,
                                               double* matrix) {
  const auto point = [](const double* points, int i) {
    return Vector3{{points[2 * i], points[2 * i + 1], 1}};
  };
  bool exists = triangle_area(from, 0, 1, 2) != 0 && triangle_area(to, 0, 1, 2) != 0;
  double sum[9] = {};
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    const double weight = triangle_area(to, j, k, 3) / triangle_area(from, j, k, 3);
    exists = exists && weight != 0 && std::abs(weight) <= std::numeric_limits<double>::max();
    const Vector3 line = cross(point(from, j), point(from, k));
    const Vector3 target = point(to, i);
    for (int e = 0; e < 9; ++e) sum[e] += weight * target.at[e / 3] * line.at[e % 3];
  }
  const double scale = !exists       ? std::numeric_limits<double>::quiet_NaN()
                       : sum[8] != 0 ? sum[8]
                                     : 1;
  for (int e = 0; e < 9; ++e) matrix[e] = sum[e] / scale;
}

/// From a pixel of a warp's result to its place in the source.
struct Projection {
  float at[9];

  /// `matrix` has 3 rows, or 2 for an affine map. Unless `is_inverse`, it goes the other way.
  NDOPS_HOST_DEVICE static Projection of(const double* matrix, int64_t rows, bool is_inverse) {
    const auto row = [&](int r) {
      return r < rows ? Vector3{{matrix[3 * r], matrix[3 * r + 1], matrix[3 * r + 2]}}
                      : Vector3{{0, 0, 1}};
    };
    const Vector3 given[3] = {row(0), row(1), row(2)};
    const Vector3 columns[3] = {cross(given[1], given[2]), cross(given[2], given[0]),
                                cross(given[0], given[1])};
    double determinant = 0;
    for (int c = 0; c < 3; ++c) determinant += given[2].at[c] * columns[2].at[c];
    if (determinant == 0) determinant = std::numeric_limits<double>::quiet_NaN();
    Projection projection{};
    for (int e = 0; e < 9; ++e) {
      projection.at[e] = static_cast<float>(is_inverse ? given[e / 3].at[e % 3]
                                                       : columns[e % 3].at[e / 3] / determinant);
    }
    return projection;
  }

  NDOPS_HOST_DEVICE bool is_affine() const { return at[6] == 0 && at[7] == 0 && at[8] == 1; }
  /// The homogeneous coordinate `axis` is slope(axis) * x + start(axis, y).
  NDOPS_HOST_DEVICE float slope(int axis) const { return at[3 * axis]; }
  NDOPS_HOST_DEVICE float start(int axis, float y) const {
    return at[3 * axis + 1] * y + at[3 * axis + 2];
  }
};

}  // namespace ndops
