#pragma once

// What CUDA C++ gives a kernel, for a host compiler.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
// One block runs at a time, all on one host thread. Being thread-local also gathers these variables
// in one place, which each launch poisons: so the plug-in can have no thread_local of its own.
#define __shared__ thread_local

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x_ = 1, unsigned y_ = 1, unsigned z_ = 1) : x(x_), y(y_), z(z_) {}
};

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

inline dim3 threadIdx;
inline dim3 blockIdx;
inline dim3 blockDim;
inline dim3 gridDim;

namespace ndops::emulation {

/// In place of a source lane: the result has a bit for each lane whose value is not zero.
inline constexpr int kBallot = -1;

void wait_at_barrier(int line);
/// Waits for the lanes of `mask`, then returns the value that the lane `source` gave.
uint64_t exchange_in_warp(unsigned mask, uint64_t value, int source);
/// Sometimes lets other threads of the block run first.
void maybe_yield();

inline int lane() {
  return static_cast<int>(threadIdx.x % 32);
}

template <class T>
T shuffle(unsigned mask, T value, int source) {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) >= 4, "CUDA shuffles 32 or 64 bits");
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = exchange_in_warp(mask, bits, source);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T, class Update>
T update_atomically(T* address, const Update& update) {
  maybe_yield();
  const T old = *address;
  *address = update(old);
  return old;
}

}  // namespace ndops::emulation

inline void __syncthreads(int line = __builtin_LINE()) {
  ndops::emulation::wait_at_barrier(line);
}
inline unsigned __ballot_sync(unsigned mask, int predicate) {
  return ndops::emulation::exchange_in_warp(mask, predicate != 0, ndops::emulation::kBallot);
}
inline int __any_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
inline int __all_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, !predicate) == 0;
}
inline void __syncwarp(unsigned mask = ~0U) {
  __ballot_sync(mask, 0);
}

template <class T>
T __shfl_sync(unsigned mask, T value, int source) {
  return ndops::emulation::shuffle(mask, value, source & 31);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flipped) {
  return ndops::emulation::shuffle(mask, value, (ndops::emulation::lane() ^ flipped) & 31);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance) {
  const unsigned lane = ndops::emulation::lane();
  return ndops::emulation::shuffle(mask, value, lane >= distance ? lane - distance : lane);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance) {
  const unsigned lane = ndops::emulation::lane();
  return ndops::emulation::shuffle(mask, value, lane + distance < 32 ? lane + distance : lane);
}

#define NDOPS_ATOMIC(name, T, result)                                                   \
  inline T name(T* address, T value) {                                                  \
    return ndops::emulation::update_atomically(address, [&](T old) { return result; }); \
  }
#define NDOPS_INTEGER_ATOMICS(T)                                        \
  NDOPS_ATOMIC(atomicAdd, T, old + value)                               \
  NDOPS_ATOMIC(atomicMin, T, std::min(old, value))                      \
  NDOPS_ATOMIC(atomicMax, T, std::max(old, value))                      \
  NDOPS_ATOMIC(atomicOr, T, old | value)                                \
  inline T atomicCAS(T* address, T expected, T value) {                 \
    return ndops::emulation::update_atomically(                         \
        address, [&](T old) { return old == expected ? value : old; }); \
  }

NDOPS_INTEGER_ATOMICS(int)
NDOPS_INTEGER_ATOMICS(unsigned)
NDOPS_INTEGER_ATOMICS(unsigned long long)
NDOPS_ATOMIC(atomicAdd, float, old + value)
NDOPS_ATOMIC(atomicAdd, double, old + value)

#undef NDOPS_INTEGER_ATOMICS
#undef NDOPS_ATOMIC

template <class T>
T __ldg(const T* address) {
  return *address;
}
inline int __popc(unsigned bits) {
  return std::popcount(bits);
}
inline int __clz(int bits) {
  return std::countl_zero(static_cast<unsigned>(bits));
}
inline int __ffs(int bits) {
  return __builtin_ffs(bits);
}
inline unsigned __umulhi(unsigned a, unsigned b) {
  return uint64_t{a} * b >> 32;
}
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<__uint128_t>(a) * b >> 64;
}
