#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/allocator.h"
#include "core/taps.h"
#include "helpers/resample/blend_kernels.h"

namespace ndops::cpu {

/// Some columns of the target, and those of the source that they read.
struct Strip {
  int64_t first;
  int64_t count;
  int64_t source_first;
  int64_t source_count;
};

/// Cuts the columns into strips of about `pixels` on the longer side, source or target.
std::vector<Strip> cut_into_strips(const Taps& columns, int64_t pixels);

/// The shuffles and weights that resample each strip of a row of narrow pixels.
class LaneTables {
 public:
  /// `weights` are those of `columns`, in a dtype of four bytes.
  LaneTables(const Taps& columns, const Tensor& weights, std::span<const Strip> strips,
             int64_t channels, int lanes);

  LaneBlend blend_of(int64_t strip) const {
    return {std::span(groups_).subspan(ends_[strip], ends_[strip + 1] - ends_[strip]),
            tables_.data(), taps_, channels_};
  }

 private:
  void group_strip(const int64_t* first, const Strip& strip, int lanes);

  int64_t taps_;
  int64_t channels_;
  std::vector<LaneGroup> groups_;
  /// Strip i has the groups from ends_[i] to ends_[i + 1].
  std::vector<int64_t> ends_{0};
  Scratch<int32_t> tables_;
};

}  // namespace ndops::cpu
