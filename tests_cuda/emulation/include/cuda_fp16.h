#pragma once

#include <cuda_runtime.h>

#include "ndops/float16.h"

struct __half {
  ndops::Float16 value;
};

inline __half __ushort_as_half(unsigned short bits) {
  return std::bit_cast<__half>(bits);
}
inline unsigned short __half_as_ushort(__half half) {
  return half.value.bits;
}
inline float __half2float(__half half) {
  return static_cast<float>(half.value);
}
inline __half __float2half_rn(float value) {
  return {ndops::Float16(value)};
}
