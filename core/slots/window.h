#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ndops/attribute.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

enum class Reducer : uint8_t { max, min, sum };

template <>
struct Choices<Reducer> {
  static constexpr std::string_view kName = "Reducer";
  static constexpr std::array kValues{"max", "min", "sum"};
};

}  // namespace ndops

// In these, the window has a dimension for each axis of x, and outputs are contiguous and not
// empty.

namespace ndops::helpers {

/// As the reduce_window op. x has any strides.
NDOPS_API inline constinit HelperSlot<void(const Tensor& x, Reducer reducer, const Window& window,
                                           const Tensor& result)>
    reduce_window{"reduce_window", InCudaPlugin{}};

/// For each of the `maxima` that reduce_window found in the contiguous x, the row-major index of
/// the first element under its window that equals it or is NaN, and -1 if there is none. Without
/// `include_batch` the index leaves out axis 0. The window is trivial there and has no holes.
NDOPS_API inline constinit HelperSlot<void(const Tensor& x, const Window& window,
                                           const Tensor& maxima, bool include_batch,
                                           const Tensor& indices)>
    locate_maxima{"locate_maxima", InCudaPlugin{}};

}  // namespace ndops::helpers
