#pragma once

#include "ndops/function_ref.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

struct LabelingOptions {
  /// Whether pixels that touch only at a corner are neighbours.
  bool diagonals = false;
  bool per_image = false;
};

/// The outputs of component_stats, with a row a label.
struct ComponentStats {
  Tensor boxes;
  Tensor areas;
  Tensor centroids;
  Tensor images;
};

namespace helpers {

/// Both tensors are contiguous, non-empty and [N, H, W], with H and W below 2^31.
NDOPS_API inline constinit HelperSlot<void(const Tensor& images, LabelingOptions options,
                                           const Tensor& labels)>
    connected_components{"connected_components"};

/// `labels` is contiguous and [N, H, W], each below 2^31. `allocate` is told the highest label.
NDOPS_API inline constinit HelperSlot<void(const Tensor& labels,
                                           FunctionRef<ComponentStats(int64_t count)> allocate)>
    component_stats{"component_stats"};

}  // namespace helpers
}  // namespace ndops
