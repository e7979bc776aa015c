#pragma once

#include <cstdint>
#include <type_traits>

#include "core/convert_element.h"

namespace ndops {

/// The grey of a colour, by ITU-R BT.601. Integers use Pillow's 16-bit weights, which sum to one
/// so that white stays white. Floats use the weights of TensorFlow and libnd4j.
template <class T>
NDOPS_HOST_DEVICE T luma(T red, T green, T blue) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>((19595U * red + 38470U * green + 7471U * blue + 32768U) >> 16);
  } else {
    using Wide = std::conditional_t<HalfFloat<T>, float, T>;
    return convert_element<T>(Wide(0.2989) * static_cast<Wide>(red) +
                              Wide(0.5870) * static_cast<Wide>(green) +
                              Wide(0.1140) * static_cast<Wide>(blue));
  }
}

}  // namespace ndops
