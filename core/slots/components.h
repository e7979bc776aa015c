#pragma once

#include <limits>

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

inline constexpr DTypeSet kLabelTypes = kIndices | DTypeSet{DType::uint8, DType::uint16};

// The refusals that depend on the data, which every device words alike.

inline void require_labels_fit(int64_t highest, DType dtype) {
  REQUIRE_TRUE(dtype == DType::int64 || highest <= std::numeric_limits<int32_t>::max(),
               "{} components do not fit {} labels; set dtype to int64", highest, dtype);
}

inline void require_no_negative_label(int64_t lowest) {
  REQUIRE_TRUE(lowest >= 0, "labels must not be negative, got {}", lowest);
}

[[noreturn]] inline void refuse_label_in_two_images(int64_t label, int64_t first, int64_t last) {
  fail(ErrorCode::invalid_argument,
       "label {} occurs in images {} and {}; labels must continue across the batch", label, first,
       last);
}

namespace helpers {

/// Both tensors are contiguous, non-empty and [N, H, W], with H and W below 2^31.
NDOPS_API inline constinit HelperSlot<void(const Tensor& images, LabelingOptions options,
                                           const Tensor& labels)>
    connected_components{"connected_components", InCudaPlugin{}};

/// `labels` is contiguous and [N, H, W], each below 2^31. `allocate` is told the highest label.
NDOPS_API inline constinit HelperSlot<void(const Tensor& labels,
                                           FunctionRef<ComponentStats(int64_t count)> allocate)>
    component_stats{"component_stats", InCudaPlugin{}};

}  // namespace helpers
}  // namespace ndops
