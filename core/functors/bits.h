#pragma once

#include "core/functors/functor.h"

// The bits of integers. A narrow one arrives extended by its sign or by zeros and is cut back
// afterwards, so only rotating and counting need its width, which is alpha.

namespace ndops::functors {

NDOPS_UNARY_FUNCTOR(BitwiseNot, kIntegers, kNone, ~x);
NDOPS_BINARY_FUNCTOR(BitwiseAnd, kIntegers, kNone, (x & y));
NDOPS_BINARY_FUNCTOR(BitwiseOr, kIntegers, kNone, (x | y));
NDOPS_BINARY_FUNCTOR(BitwiseXor, kIntegers, kNone, (x ^ y));

/// Whether a shift by `count` is defined in C++.
template <class T>
NDOPS_HOST_DEVICE bool is_bit_position(T count) {
  return static_cast<Wrapping<T>>(count) < 8 * sizeof(T);
}

NDOPS_BINARY_FUNCTOR(ShiftLeft, kIntegers, kNone,
                     is_bit_position(y) ? static_cast<Wrapping<T>>(x) << y : 0);
NDOPS_BINARY_FUNCTOR(ShiftRight, kIntegers, kNone,
                     is_bit_position(y) ? x >> y : (x >> (8 * sizeof(T) - 1)) >> 1);

NDOPS_HOST_DEVICE inline uint64_t lowest_bits(uint64_t x, int width) {
  return x & (~uint64_t{0} >> (64 - width));
}

NDOPS_HOST_DEVICE inline uint64_t rotate_left(uint64_t x, uint64_t count, int width) {
  const uint64_t bits = lowest_bits(x, width);
  return bits << (count & (width - 1)) | bits >> (-count & (width - 1));
}

NDOPS_BINARY_FUNCTOR(RotateLeft, kIntegers, kNone, rotate_left(x, y, static_cast<int>(alpha)));
NDOPS_BINARY_FUNCTOR(RotateRight, kIntegers, kNone,
                     rotate_left(x, -static_cast<uint64_t>(y), static_cast<int>(alpha)));

NDOPS_HOST_DEVICE inline int count_ones(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

NDOPS_UNARY_FUNCTOR(BitCount, kIntegers, kNone,
                    count_ones(lowest_bits(x, static_cast<int>(alpha))));

}  // namespace ndops::functors
