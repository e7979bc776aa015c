#pragma once

#include <vector>

#include "core/enclosing_rect.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

struct ContourOptions {
  bool outer_only = false;
  bool simplify = true;
};

/// The contours of one image, in their final order.
struct Contours {
  std::vector<PlanePoint<int32_t>> points;
  /// For each contour, where its points end, the one around it or -1, and whether it is a hole's.
  std::vector<int64_t> ends;
  std::vector<int32_t> parents;
  std::vector<bool> holes;
};

namespace helpers {

/// `masks` is contiguous bool [N, H, W], not empty, with fewer than 2^31 pixels an image.
NDOPS_API inline constinit HelperSlot<std::vector<Contours>(const Tensor& masks,
                                                            ContourOptions options)>
    find_contours{"find_contours"};

}  // namespace helpers
}  // namespace ndops
