#pragma once

#include "core/interpolation.h"
#include "core/pixel_types.h"
#include "core/warping.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

struct WarpRule {
  WarpSource source;
  Interpolation method;
  /// Whether the matrices go from the result to the source.
  bool is_inverse;
};

}  // namespace ndops

// Every tensor here is contiguous and not empty. An input has the result's batch, or one of 1.

namespace ndops::helpers {

/// The pictures are [batch, height, width, channels] of kPixelTypes, and the matrices float64
/// [batch, 2 or 3, 3].
NDOPS_API inline constinit HelperSlot<void(const Tensor& images, const Tensor& matrices,
                                           const WarpRule& rule, const Tensor& result)>
    warp{"warp", InCudaPlugin{}};

/// solve_homography() from float64 [batch, 4, 2] to [batch, 3, 3].
NDOPS_API inline constinit HelperSlot<void(const Tensor& from, const Tensor& to,
                                           const Tensor& matrices)>
    solve_homographies{"solve_homographies", InCudaPlugin{}};

}  // namespace ndops::helpers
