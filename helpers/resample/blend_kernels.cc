#include "helpers/resample/blend_kernels.h"

#include <algorithm>
#include <array>

#include "core/taps.h"
#include "helpers/prefetch.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#undef NDOPS_X86
#if HWY_TARGET == HWY_AVX2
#define NDOPS_X86(name) _mm256_##name
#else
#define NDOPS_X86(name) _mm512_##name
#endif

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

template <class D, class Target, class V = hn::Vec<D>>
HWY_INLINE void store_four(V a, V b, V c, V d, D tag, Target* target) {
  constexpr int64_t kLanes = hn::MaxLanes(D());
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  // Packing all four together takes a quarter of the instructions of Highway's DemoteTo.
  if constexpr (std::is_same_v<Target, uint8_t> && kLanes > 1) {
    const auto whole = [](V sum) HWY_ATTR {
      if constexpr (kIsFixedPoint<D>) {
        return hn::ShiftRight<kFixedPointBits>(sum).raw;
      } else {
        return NDOPS_X86(cvttps_epi32)(sum.raw);
      }
    };
    const hn::Rebind<int32_t, D> words;
    const hn::Vec<decltype(words)> packed{NDOPS_X86(packus_epi16)(
        NDOPS_X86(packs_epi32)(whole(a), whole(b)), NDOPS_X86(packs_epi32)(whole(c), whole(d)))};
    // Each 16 bytes now hold four of each vector.
    static constexpr auto kOrder = [] {
      std::array<int32_t, kLanes> order{};
      for (int i = 0; i < kLanes; ++i) order[i] = i % (kLanes / 4) * 4 + i / (kLanes / 4);
      return order;
    }();
    const hn::Repartition<uint8_t, D> bytes;
    hn::StoreU(
        hn::BitCast(bytes, hn::TableLookupLanes(packed, hn::SetTableIndices(words, kOrder.data()))),
        bytes, target);
    return;
  }
#endif
  store_sum(a, tag, target);
  store_sum(b, tag, target + kLanes);
  store_sum(c, tag, target + 2 * kLanes);
  store_sum(d, tag, target + 3 * kLanes);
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
        if constexpr (sizeof(Source) == 1) prefetch<1>(line, blend.source_ahead);
        a = add_product(a, load_as(tag, line), weight);
        b = add_product(b, load_as(tag, line + kLanes), weight);
        c = add_product(c, load_as(tag, line + 2 * kLanes), weight);
        d = add_product(d, load_as(tag, line + 3 * kLanes), weight);
      }
      if (blend.target_ahead != 0) {
        prefetch<4 * kLanes * sizeof(Target)>(target + done, blend.target_ahead);
      }
      store_four(a, b, c, d, tag, target + done);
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

/// Makes Count groups that share a table. A group's spare lanes are overwritten by the next group.
template <int Count, bool Shuffles = true, class Sum>
HWY_INLINE void blend_alike(const LaneBlend& blend, int64_t taps, const LaneGroup* groups,
                            const Sum* source, Sum* target) {
  const hn::ScalableTag<Sum> tag;
  constexpr int64_t kLanes = hn::MaxLanes(tag);
  const int32_t* table = blend.tables + groups->table;
  const auto shuffle = hn::SetTableIndices(tag, table);
  hn::Vec<decltype(tag)> sums[Count];
  for (auto& sum : sums) sum = empty_sum<Sum>(tag);
  for (int64_t tap = 0; tap < taps; ++tap, source += blend.channels) {
    table += kLanes;
    const auto weights = hn::BitCast(tag, hn::LoadU(hn::ScalableTag<int32_t>(), table));
    for (int i = 0; i < Count; ++i) {
      auto values = hn::LoadU(tag, source + groups[i].source);
      if constexpr (Shuffles) values = hn::TableLookupLanes(values, shuffle);
      sums[i] = add_product(sums[i], values, weights);
    }
  }
  for (int i = 0; i < Count; ++i) store_sum(sums[i], tag, target + groups[i].target);
}

/// Whether a table's shuffle leaves each lane where it is, as a blur's does.
HWY_INLINE bool keeps_lanes(const int32_t* table) {
  const hn::ScalableTag<int32_t> tag;
  return hn::AllTrue(tag, hn::Eq(hn::LoadU(tag, table), hn::Iota(tag, 0)));
}

/// Taps is their number, or 0 for any.
template <class Sum, int Taps>
HWY_INLINE void blend_groups(const LaneBlend blend, const Sum* source, Sum* target) {
  const LaneGroup* const end = blend.groups.data() + blend.groups.size();
  for (const LaneGroup* group = blend.groups.data(); group < end;) {
    const auto are_alike = [&](int count) {
      return Taps == 0 && end - group >= count && group[count - 1].table == group->table;
    };
    if (are_alike(8) && keeps_lanes(blend.tables + group->table)) {
      blend_alike<8, false>(blend, blend.taps, group, source, target);
      group += 8;
    } else if (are_alike(4)) {
      blend_alike<4>(blend, blend.taps, group, source, target);
      group += 4;
    } else {
      blend_alike<1>(blend, Taps == 0 ? blend.taps : Taps, group++, source, target);
    }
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
