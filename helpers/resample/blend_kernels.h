#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ndops/dtype.h"

// The inner loops of resampling. Pitches are in bytes, and weights have the dtype of the sums.

namespace ndops::cpu {

/// Makes `count` lines of `length` elements. Line i is the weighted sum of the source's `taps`
/// lines from first[i] - origin on. A line is part of a row, or the channels of a pixel.
struct LineBlend {
  const std::byte* source;
  int64_t source_pitch;
  const int64_t* first;
  int64_t origin;
  const std::byte* weights;
  int64_t taps;
  int64_t length;
  std::byte* target;
  int64_t target_pitch = 0;
  int64_t count = 1;
  /// How far on the next call will read bytes and write, so that this one can prefetch there.
  int64_t source_ahead = 0;
  int64_t target_ahead = 0;
};

/// Neighbouring elements of an output row whose first taps all lie within one vector of the source
/// row. So do their later taps, a pixel further on each, and one shuffle serves them all.
struct LaneGroup {
  /// In elements from the start of the strip.
  int32_t source;
  int32_t target;
  /// The start of a vector of shuffle indices, which a vector of weights follows for each tap.
  int64_t table;
};

/// Resamples a row of narrow pixels. Both rows have the dtype of the sums, and a vector to spare.
struct LaneBlend {
  std::span<const LaneGroup> groups;
  const int32_t* tables;
  int64_t taps;
  int64_t channels;
};

struct BlendKernels {
  /// From the source's dtype to that of the sums, and from that to the target's.
  void (*from_source)(const LineBlend&) = nullptr;
  void (*to_target)(const LineBlend&) = nullptr;
  void (*across_lanes)(const LaneBlend&, const std::byte* source, std::byte* target) = nullptr;
  /// Pixels with fewer channels than this are narrow.
  int lanes = 1;
};

BlendKernels blend_kernels(DType source, DType sums, DType target);

}  // namespace ndops::cpu
