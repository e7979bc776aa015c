#pragma once

#include <cstdint>

namespace ndops::cpu {

/// The taps of a run of points, worked out once for all channels.
template <class Real>
struct PointTaps {
  struct Tap {
    int64_t offset;
    Real weight;
  };
  struct Point {
    /// Its taps start where those of the point before end.
    int64_t end;
    Real constant;
  };

  const Tap* taps;
  const Point* points;
  int64_t count;
  bool takes_max;
  int64_t channels;
  const Real* source;
  int64_t source_channel_stride;
  Real* target;
  int64_t target_point_stride;
  int64_t target_channel_stride;
};

void apply_point_taps(const PointTaps<float>& run);
void apply_point_taps(const PointTaps<double>& run);

}  // namespace ndops::cpu
