#include "helpers/window/row_kernels.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "core/functors.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <Reducer R, class T>
constexpr T identity() {
  using Limits = std::numeric_limits<T>;
  if (R == Reducer::sum) return 0;
  if (R == Reducer::max) return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  return Limits::has_infinity ? Limits::infinity() : Limits::max();
}

template <Reducer R, class V>
HWY_INLINE V reduce(V a, V b) {
  if constexpr (R == Reducer::sum) {
    return hn::Add(a, b);
  } else if constexpr (std::is_integral_v<hn::TFromV<V>>) {
    return R == Reducer::max ? hn::Max(a, b) : hn::Min(a, b);
  } else {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    // These instructions return their second operand when either is NaN.
    const V chosen = R == Reducer::max ? hn::Max(a, b) : hn::Min(a, b);
    if constexpr (HWY_TARGET == HWY_AVX2) {
      // All bits set is a NaN too, and a blend costs twice as much here.
      return hn::Or(chosen, hn::VecFromMask(hn::DFromV<V>(), hn::IsNaN(a)));
    }
#else
    const V chosen = hn::IfThenElse(R == Reducer::max ? hn::Gt(a, b) : hn::Lt(a, b), a, b);
#endif
    return hn::IfThenElse(hn::IsNaN(a), a, chosen);
  }
}

/// Combines rows in the widest vectors that fit them. A row's last vector steps back to end at the
/// edge, so there is no scalar tail.
template <Reducer R, class D>
HWY_INLINE void combine_in(D tag, Sources sources, std::byte* target, const RowShape rows) {
  using T = hn::TFromD<D>;
  constexpr int64_t kBytes = hn::MaxLanes(D()) * sizeof(T);
  if constexpr (kBytes > sizeof(T)) {
    if (rows.width < kBytes) return combine_in<R>(hn::Half<D>(), sources, target, rows);
  }
  for (int64_t row = 0; row < rows.count; ++row, target += rows.target_pitch) {
    const auto load = [&](const std::byte* source, int64_t at) HWY_ATTR {
      return hn::LoadU(tag, reinterpret_cast<const T*>(source + row * rows.source_pitch + at));
    };
    const auto store = [&](hn::Vec<D> value, int64_t at)
                           HWY_ATTR { hn::StoreU(value, tag, reinterpret_cast<T*>(target + at)); };
    int64_t done = 0;
    if constexpr (std::is_same_v<D, hn::ScalableTag<T>>) {
      // Four vectors share each step through the sources, and hide each other's latency.
      for (; done + 4 * kBytes <= rows.width; done += 4 * kBytes) {
        auto a = load(sources[0], done);
        auto b = load(sources[0], done + kBytes);
        auto c = load(sources[0], done + 2 * kBytes);
        auto d = load(sources[0], done + 3 * kBytes);
        for (const std::byte* source : sources.subspan(1)) {
          a = reduce<R>(a, load(source, done));
          b = reduce<R>(b, load(source, done + kBytes));
          c = reduce<R>(c, load(source, done + 2 * kBytes));
          d = reduce<R>(d, load(source, done + 3 * kBytes));
        }
        store(a, done);
        store(b, done + kBytes);
        store(c, done + 2 * kBytes);
        store(d, done + 3 * kBytes);
      }
    }
    for (; done < rows.width; done += kBytes) {
      const int64_t at = std::min(done, rows.width - kBytes);
      auto value = load(sources[0], at);
      for (const std::byte* source : sources.subspan(1)) value = reduce<R>(value, load(source, at));
      store(value, at);
    }
  }
}

template <Reducer R, class T>
void combine_sources(Sources sources, std::byte* target, const RowShape& rows) {
  if (!sources.empty()) return combine_in<R>(hn::ScalableTag<T>(), sources, target, rows);
  for (int64_t row = 0; row < rows.count; ++row) {
    T* const out = reinterpret_cast<T*>(target + row * rows.target_pitch);
    const int64_t count = rows.width / sizeof(T);
    for (int64_t i = 0; i < count; ++i) out[i] = identity<R, T>();
  }
}

template <int64_t Bytes>
HWY_INLINE void decimate_pieces(const std::byte* HWY_RESTRICT source,
                                std::byte* HWY_RESTRICT target, int64_t count, int64_t stride) {
  const auto take_every = [&](auto step) HWY_ATTR {
    for (int64_t i = 0; i < count; ++i) {
      std::memcpy(target + i * Bytes, source + i * step * Bytes, Bytes);
    }
  };
  // With a constant step the compiler shuffles whole vectors.
  stride == 2 ? take_every(std::integral_constant<int64_t, 2>()) : take_every(stride);
}

void decimate(const std::byte* source, std::byte* target, int64_t count, int64_t bytes,
              int64_t stride) {
  if (bytes == 1) return decimate_pieces<1>(source, target, count, stride);
  if (bytes == 2) return decimate_pieces<2>(source, target, count, stride);
  if (bytes == 3) return decimate_pieces<3>(source, target, count, stride);
  if (bytes == 4) return decimate_pieces<4>(source, target, count, stride);
  if (bytes == 8) return decimate_pieces<8>(source, target, count, stride);
  if (bytes == 12) return decimate_pieces<12>(source, target, count, stride);
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(target + i * bytes, source + i * stride * bytes, bytes);
  }
}

RowKernels find_row_kernels(DType dtype, Reducer reducer) {
  RowKernels kernels{nullptr, decimate, size_of(dtype), reducer != Reducer::sum};
  constexpr DTypeSet kNative = kIntegers | DTypeSet{DType::float32, DType::float64};
  dispatch<kNative>(dtype, [&]<class T>() {
    kernels.combine = reducer == Reducer::max ? combine_sources<Reducer::max, T>
                      : reducer == Reducer::min
                          ? combine_sources<Reducer::min, T>
                          : combine_sources<Reducer::sum, functors::Wrapping<T>>;
  });
  return kernels;
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(find_row_kernels);

RowKernels row_kernels(DType dtype, Reducer reducer) {
  return HWY_DYNAMIC_DISPATCH(find_row_kernels)(dtype, reducer);
}

}  // namespace ndops::cpu
#endif
