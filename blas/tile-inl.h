// What kernels that accumulate a tile in registers share. Included once a SIMD target.

#if defined(NDOPS_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NDOPS_TILE_INL_H
#undef NDOPS_TILE_INL_H
#else
#define NDOPS_TILE_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>

#include "blas/packed_gemm.h"

#ifndef NDOPS_UNROLL
/// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define NDOPS_UNROLL _Pragma("GCC unroll 36")
#endif

HWY_BEFORE_NAMESPACE();
namespace ndops::blas::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;

template <class T>
inline constexpr int64_t kLanes = hn::MaxLanes(hn::ScalableTag<T>());

/// The vectors across a tile: AVX-512 and NEON have 32 registers, and the others 16.
inline constexpr int kTileVectors = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? 4 : 2;

/// Stands in for the count of a load or store that is known to be a whole vector.
struct Whole {};

template <class T>
HWY_INLINE Vector<T> load(const T* from, Whole /*count*/ = {}) {
  return hn::LoadU(hn::ScalableTag<T>(), from);
}

template <class T>
HWY_INLINE void store(Vector<T> value, T* to, Whole /*count*/ = {}) {
  hn::StoreU(value, hn::ScalableTag<T>(), to);
}

/// Reads only `count` elements, at most a vector; the other lanes are zero.
template <class T>
HWY_INLINE Vector<T> load(const T* from, int64_t count) {
  const hn::ScalableTag<T> d;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return hn::MaskedLoad(hn::FirstN(d, count), d, from);
#else
  HWY_ALIGN T lanes[kLanes<T>]{};
  std::copy_n(from, std::min(count, kLanes<T>), lanes);
  return hn::Load(d, lanes);
#endif
}

template <class T>
HWY_INLINE void store(Vector<T> value, T* to, int64_t count) {
  const hn::ScalableTag<T> d;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  hn::BlendedStore(value, hn::FirstN(d, count), d, to);
#else
  HWY_ALIGN T lanes[kLanes<T>];
  hn::Store(value, d, lanes);
  std::copy_n(lanes, std::min(count, kLanes<T>), to);
#endif
}

/// Calls visit(start, count) for each vector of `size` elements; `count` is Whole but for the last.
template <class T, class Visit>
HWY_INLINE void for_each_vector(int64_t size, const Visit& visit) {
  int64_t start = 0;
  for (; start + kLanes<T> <= size; start += kLanes<T>) visit(start, Whole{});
  if (start < size) visit(start, size - start);
}

// These three pass a NaN in x on. x86's instructions return their second operand if either is NaN.

template <class V>
HWY_INLINE V at_least(V x, V lowest) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return hn::Max(lowest, x);
#else
  return hn::IfThenElse(hn::Lt(x, lowest), lowest, x);
#endif
}

template <class V>
HWY_INLINE V at_most(V x, V highest) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return hn::Min(highest, x);
#else
  return hn::IfThenElse(hn::Gt(x, highest), highest, x);
#endif
}

template <class V>
HWY_INLINE V clip(V x, V lowest, V highest) {
  return at_most(at_least(x, lowest), highest);
}

/// `value`, hidden from the optimiser, which would otherwise work out every address of an unrolled
/// loop beforehand and run out of registers.
template <class Integer>
HWY_INLINE Integer opaque(Integer value) {
  asm("" : "+r"(value));
  return value;
}

/// sum += a * b. Left to choose among x86's three forms of it, the compiler moves the sums of an
/// unrolled loop between registers.
template <class V>
HWY_INLINE void add_product(V& sum, V a, V b) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  auto raw = sum.raw;  // An operand that is part of an array would keep all of that in memory.
  if constexpr (std::is_same_v<V, Vector<float>>) {
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(raw) : "v"(a.raw), "v"(b.raw));
  } else {
    asm volatile("vfmadd231pd %2, %1, %0" : "+v"(raw) : "v"(a.raw), "v"(b.raw));
  }
  sum = V{raw};
#else
  sum = hn::MulAdd(a, b, sum);
#endif
}

/// The same with `element` in every lane of a, which AVX-512 loads within the one instruction.
template <class T>
HWY_INLINE void add_product(Vector<T>& sum, const T* element, Vector<T> b) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (std::is_same_v<T, float>) {
    auto raw = sum.raw;
    asm volatile("vfmadd231ps %2%{1to16%}, %1, %0" : "+v"(raw) : "v"(b.raw), "m"(*element));
    sum = Vector<T>{raw};
    return;
  }
#endif
  add_product(sum, hn::Set(hn::ScalableTag<T>(), *element), b);
}

/// One step of a GEMM: sums[r] += *element(r) * (the vectors at `weights`).
template <class T, int Height, int Vectors, class Element>
HWY_INLINE void multiply_step(Vector<T> (&sums)[Height][Vectors], const T* weights,
                              const Element& element) {
  Vector<T> factors[Vectors];
  NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) factors[v] = load(weights + v * kLanes<T>);
  NDOPS_UNROLL for (int r = 0; r < Height; ++r) {
    if constexpr (Vectors == 1) {
      add_product(sums[r][0], element(r), factors[0]);
    } else {
      const Vector<T> value = hn::Set(hn::ScalableTag<T>(), *element(r));
      NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) add_product(sums[r][v], value, factors[v]);
    }
  }
}

/// A result's last steps in registers: the residual and the clamp. A copy of the output's fields,
/// which the compiler would otherwise read again after every store.
template <class T>
class Finisher {
 public:
  explicit Finisher(const Output<T>& output)
      : lowest_(hn::Set(hn::ScalableTag<T>(), output.lowest)),
        highest_(hn::Set(hn::ScalableTag<T>(), output.highest)),
        values_(output.values),
        residual_(output.residual),
        clamps_(output.clamps()) {}

  template <class Count = Whole>
  HWY_INLINE void operator()(Vector<T> sum, int64_t row, int64_t column, Count count = {}) const {
    if (residual_) sum = hn::Add(sum, load(residual_[row] + column, count));
    if (clamps_) sum = clip(sum, lowest_, highest_);
    store(sum, values_[row] + column, count);
  }

 private:
  Vector<T> lowest_;
  Vector<T> highest_;
  Rows<T> values_;
  Rows<const T> residual_;
  bool clamps_;
};

/// The bias of some columns, or zeros.
template <class T, class Count = Whole>
HWY_INLINE Vector<T> load_bias(const Output<T>& output, int64_t column, Count count = {}) {
  return output.bias == nullptr ? hn::Zero(hn::ScalableTag<T>())
                                : load(output.bias + column, count);
}

}  // namespace ndops::blas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
