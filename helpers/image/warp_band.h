#pragma once

#include <cstddef>

#include "core/interpolation.h"
#include "core/warping.h"

namespace ndops::cpu {

/// Some whole rows of one picture of a warp's result.
struct WarpBand {
  const std::byte* image;
  const WarpSource& source;
  Projection projection;
  int top;
  int bottom;
  int width;
  /// The start of that picture.
  std::byte* result;
};

using WarpKernel = void (*)(const WarpBand&);

/// Calls `function.operator()<Taps>()` with the method's number of taps along an axis.
template <class Function>
void dispatch_taps(Interpolation method, const Function& function) {
  if (method == Interpolation::nearest) function.template operator()<1>();
  if (method == Interpolation::linear) function.template operator()<2>();
  if (method == Interpolation::cubic) function.template operator()<4>();
}

}  // namespace ndops::cpu
