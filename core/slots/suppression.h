#pragma once

#include <vector>

#include "core/box_overlap.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

struct PickedBox {
  int32_t index;
  float score;
};

/// For each image and then each class, the boxes in the order of their picking.
using PickedBoxes = std::vector<std::vector<PickedBox>>;

}  // namespace ndops

namespace ndops::helpers {

/// `boxes` is [image, box, 4] and `scores` [image, class, box]: contiguous float32, not empty, and
/// with fewer than 2^31 boxes. Of equal scores the first wins. The result is on the host.
NDOPS_API inline constinit HelperSlot<PickedBoxes(const Tensor& boxes, const Tensor& scores,
                                                  const Suppression& suppression)>
    suppress_boxes{"suppress_boxes", InCudaPlugin{}};

}  // namespace ndops::helpers
