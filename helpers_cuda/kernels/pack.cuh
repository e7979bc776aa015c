#pragma once

#include <cuda_runtime.h>

#include <bit>
#include <cstdint>
#include <type_traits>

namespace ndops::cuda {

/// The widest load or store.
inline constexpr int kPackBytes = 16;

/// The built-in type of a size, for moving data whatever its dtype.
template <int Bytes>
using Bits = std::conditional_t<
    Bytes == 1, uint8_t,
    std::conditional_t<
        Bytes == 2, uint16_t,
        std::conditional_t<Bytes == 4, uint32_t, std::conditional_t<Bytes == 8, uint64_t, uint4>>>>;

/// Neighbouring elements that move in one instruction. Index it only in unrolled loops, or it
/// leaves the registers.
template <class T, int Size = kPackBytes / sizeof(T)>
struct alignas(sizeof(T) * Size) Pack {
  static constexpr int kSize = Size;

  /// Whether a pack may start there. Fresh tensors always allow it, but views need not.
  __host__ __device__ static bool fits(const void* address) {
    return reinterpret_cast<uintptr_t>(address) % sizeof(Pack) == 0;
  }
  __device__ static Pack load(const T* address) {
    return std::bit_cast<Pack>(*reinterpret_cast<const Bits<sizeof(Pack)>*>(address));
  }

  __device__ void store(T* address) const {
    *reinterpret_cast<Bits<sizeof(Pack)>*>(address) = std::bit_cast<Bits<sizeof(Pack)>>(*this);
  }

  /// Stores the first `count` elements, or all if that is more, at any address.
  __device__ void store_some(T* address, int64_t count) const {
    if (count >= Size && fits(address)) return store(address);
#pragma unroll
    for (int i = 0; i < Size; ++i) {
      if (i < count) address[i] = values[i];
    }
  }

  /// The counterpart, which gives zeros past `count`.
  __device__ static Pack load_some(const T* address, int64_t count) {
    if (count >= Size && fits(address)) return load(address);
    Pack pack{};
#pragma unroll
    for (int i = 0; i < Size; ++i) {
      if (i < count) pack[i] = address[i];
    }
    return pack;
  }

  __device__ T& operator[](int index) { return values[index]; }
  __device__ const T& operator[](int index) const { return values[index]; }

  T values[Size];
};

/// Calls `function.operator()<Bits<bytes>>()`, for a power of two up to Widest.
template <int Widest = 8, class Function>
void dispatch_size(int64_t bytes, const Function& function) {
  if constexpr (Widest > 1) {
    if (bytes < Widest) return dispatch_size<Widest / 2>(bytes, function);
  }
  function.template operator()<Bits<Widest>>();
}

}  // namespace ndops::cuda
