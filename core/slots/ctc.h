#pragma once

#include "core/host_device.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

/// The best class of each step of each sequence, and where the tokens among them go.
struct CtcPaths {
  int64_t batch;
  int64_t steps;
  int32_t blank;
  bool merge_repeated;
  /// [batch, steps].
  const int32_t* classes;
  const float* scores;
  /// [batch], from 0 to `steps`; null if all are that long.
  const int64_t* lengths;

  int32_t* tokens;
  float* token_scores;
  int32_t* counts;
  float* path_scores;

  NDOPS_HOST_DEVICE int64_t length(int64_t sequence) const {
    return lengths == nullptr || lengths[sequence] > steps ? steps : lengths[sequence];
  }
  NDOPS_HOST_DEVICE bool starts_token(int64_t sequence, int64_t step) const {
    const int32_t* const at = classes + sequence * steps + step;
    return *at != blank && !(merge_repeated && step > 0 && at[-1] == *at);
  }
};

namespace helpers {

NDOPS_API inline constinit HelperSlot<void(const CtcPaths& paths)> collapse_paths{"collapse_paths",
                                                                                  InCudaPlugin{}};

}  // namespace helpers
}  // namespace ndops
