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
    reduce_window{"reduce_window"};

}  // namespace ndops::helpers
