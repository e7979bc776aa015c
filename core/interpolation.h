#pragma once

#include "ndops/attribute.h"

namespace ndops {

enum class Interpolation : uint8_t { nearest, linear, cubic };

template <>
struct Choices<Interpolation> {
  static constexpr std::string_view kName = "Interpolation";
  static constexpr std::array kValues{"nearest", "linear", "cubic"};
};

}  // namespace ndops
