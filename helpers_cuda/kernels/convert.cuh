#pragma once

#include <cuda_fp16.h>

#include "core/convert_element.h"

namespace ndops::cuda {

/// convert_element(), with the card's own instructions between float16 and float. By bit
/// arithmetic those would take longer than the memory does.
template <class To, class From>
__device__ To convert_on_card(From value) {
  if constexpr (std::is_same_v<From, Float16> && !std::is_same_v<To, Float16>) {
    return convert_element<To>(__half2float(__ushort_as_half(value.bits)));
  } else if constexpr (std::is_same_v<From, float> && std::is_same_v<To, Float16>) {
    return std::bit_cast<Float16>(__half_as_ushort(__float2half_rn(value)));
  } else {
    return convert_element<To>(value);
  }
}

}  // namespace ndops::cuda
