#include "helpers/resample/blend_kernels.h"

#include <algorithm>

#include "core/taps.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "helpers/resample/blend_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
constexpr bool kIsFixedPoint = std::is_integral_v<hn::TFromD<D>>;

template <class D, class Source>
HWY_INLINE hn::Vec<D> load_as(D tag, const Source* source) {
  if constexpr (std::is_same_v<Source, uint8_t>) {
    const auto whole =
        hn::PromoteTo(hn::Rebind<int32_t, D>(), hn::LoadU(hn::Rebind<uint8_t, D>(), source));
    if constexpr (kIsFixedPoint<D>) {
      return whole;
    } else {
      return hn::ConvertTo(tag, whole);
    }
  } else {
    return hn::LoadU(tag, source);
  }
}

template <class V>
HWY_INLINE V add_product(V sum, V value, V weight) {
  if constexpr (kIsFixedPoint<hn::DFromV<V>>) {
    return hn::Add(sum, hn::Mul(value, weight));
  } else {
    return hn::MulAdd(value, weight, sum);
  }
}

/// Sums that will be cut down to whole numbers start from a half, which rounds them.
template <class Target, class D>
HWY_INLINE hn::Vec<D> empty_sum(D tag) {
  if constexpr (kIsFixedPoint<D>) {
    return hn::Set(tag, 1 << (kFixedPointBits - 1));
  } else {
    return hn::Set(tag, std::is_integral_v<Target> ? 0.5F : 0.0F);
  }
}

template <class D, class Target>
HWY_INLINE void store_sum(hn::Vec<D> sum, D tag, Target* target) {
  if constexpr (std::is_floating_point_v<Target>) {
    hn::StoreU(sum, tag, target);
  } else if constexpr (std::is_same_v<Target, int32_t>) {
    hn::StoreU(hn::Clamp(hn::ShiftRight<kFixedPointBits>(sum), hn::Zero(tag), hn::Set(tag, 255)),
               tag, target);
  } else {
    const hn::Rebind<uint8_t, D> bytes;
    if constexpr (kIsFixedPoint<D>) {
      hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<kFixedPointBits>(sum)), bytes, target);
    } else {
      hn::StoreU(hn::DemoteTo(bytes, hn::ConvertTo(hn::Rebind<int32_t, D>(), sum)), bytes, target);
    }
  }
}

/// A line's last vector steps back to end at its edge, so lines must be a vector long.
template <class Source, class Target, class D>
HWY_INLINE void blend_lines_in(D tag, const LineBlend blend) {
  constexpr int64_t kLanes = hn::MaxLanes(D());
  const int64_t pitch = blend.source_pitch / static_cast<int64_t>(sizeof(Source));
  const auto* weights = reinterpret_cast<const hn::TFromD<D>*>(blend.weights);
  for (int64_t i = 0; i < blend.count; ++i, weights += blend.taps) {
    const Source* const lines =
        reinterpret_cast<const Source*>(blend.source) + (blend.first[i] - blend.origin) * pitch;
    auto* const target = reinterpret_cast<Target*>(blend.target + i * blend.target_pitch);
    int64_t done = 0;
    // Four vectors share each weight, and hide each other's latency.
    for (; done + 4 * kLanes <= blend.length; done += 4 * kLanes) {
      auto a = empty_sum<Target>(tag);
      auto b = a;
      auto c = a;
      auto d = a;
      const Source* line = lines + done;
      for (int64_t tap = 0; tap < blend.taps; ++tap, line += pitch) {
        const auto weight = hn::Set(tag, weights[tap]);
        a = add_product(a, load_as(tag, line), weight);
        b = add_product(b, load_as(tag, line + kLanes), weight);
        c = add_product(c, load_as(tag, line + 2 * kLanes), weight);
        d = add_product(d, load_as(tag, line + 3 * kLanes), weight);
      }
      store_sum(a, tag, target + done);
      store_sum(b, tag, target + done + kLanes);
      store_sum(c, tag, target + done + 2 * kLanes);
      store_sum(d, tag, target + done + 3 * kLanes);
    }
    for (; done < blend.length; done += kLanes) {
      const int64_t at = std::min(done, blend.length - kLanes);
      auto sum = empty_sum<Target>(tag);
      for (int64_t tap = 0; tap < blend.taps; ++tap) {
        sum = add_product(sum, load_as(tag, lines + tap * pitch + at), hn::Set(tag, weights[tap]));
      }
      store_sum(sum, tag, target + at);
    }
  }
}

template <class Source, class Sum, class Target>
void blend_lines(const LineBlend& blend) {
  const hn::ScalableTag<Sum> tag;
  if (blend.length >= static_cast<int64_t>(hn::Lanes(tag))) {
    blend_lines_in<Source, Target>(tag, blend);
  } else {
    blend_lines_in<Source, Target>(hn::CappedTag<Sum, 1>(), blend);
  }
}

/// Taps is their number, or 0 for any. A group's spare lanes are overwritten by the next group.
template <class Sum, int Taps>
HWY_INLINE void blend_groups(const LaneBlend blend, const Sum* source, Sum* target) {
  const hn::ScalableTag<Sum> tag;
  constexpr int64_t kLanes = hn::MaxLanes(tag);
  const int64_t taps = Taps == 0 ? blend.taps : Taps;
  for (const LaneGroup& group : blend.groups) {
    const int32_t* const table = blend.tables + group.table;
    const auto shuffle = hn::SetTableIndices(tag, table);
    auto sum = empty_sum<Sum>(tag);
    for (int64_t tap = 0; tap < taps; ++tap) {
      const auto values = hn::LoadU(tag, source + group.source + tap * blend.channels);
      const auto weights = hn::LoadU(hn::ScalableTag<int32_t>(), table + (tap + 1) * kLanes);
      sum = add_product(sum, hn::TableLookupLanes(values, shuffle), hn::BitCast(tag, weights));
    }
    store_sum(sum, tag, target + group.target);
  }
}

template <class Sum>
void across_lanes(const LaneBlend& blend, const std::byte* source, std::byte* target) {
  const auto* const from = reinterpret_cast<const Sum*>(source);
  auto* const to = reinterpret_cast<Sum*>(target);
  if (blend.taps == 2) return blend_groups<Sum, 2>(blend, from, to);
  if (blend.taps == 4) return blend_groups<Sum, 4>(blend, from, to);
  blend_groups<Sum, 0>(blend, from, to);
}

BlendKernels find_blend_kernels(DType source, DType sums, DType target) {
  constexpr int kLanes = hn::MaxLanes(hn::ScalableTag<float>());
  if (sums == DType::float64) {
    return {blend_lines<double, double, double>, blend_lines<double, double, double>};
  }
  if (sums == DType::int32) {
    return {blend_lines<uint8_t, int32_t, int32_t>, blend_lines<int32_t, int32_t, uint8_t>,
            across_lanes<int32_t>, kLanes};
  }
  auto* const floats = blend_lines<float, float, float>;
  return {source == DType::uint8 ? blend_lines<uint8_t, float, float> : floats,
          target == DType::uint8 ? blend_lines<float, float, uint8_t> : floats, across_lanes<float>,
          kLanes};
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(find_blend_kernels);

BlendKernels blend_kernels(DType source, DType sums, DType target) {
  return HWY_DYNAMIC_DISPATCH(find_blend_kernels)(source, sums, target);
}

}  // namespace ndops::cpu
#endif
