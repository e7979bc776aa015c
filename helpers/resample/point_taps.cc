#include "helpers/resample/point_taps.h"

#include <algorithm>

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Makes Vectors vectors of adjacent channels, from `channel` on, for every point.
template <bool TakesMax, int Vectors, class D, class Real>
HWY_INLINE void apply_to_channels(D tag, const PointTaps<Real>& run, int64_t channel) {
  constexpr int kLanes = hn::MaxLanes(D());
  const Real* const source = run.source + channel * run.source_channel_stride;
  Real* target = run.target + channel * run.target_channel_stride;
  int64_t k = 0;
  for (int64_t i = 0; i < run.count; ++i, target += run.target_point_stride) {
    hn::Vec<D> sums[Vectors];
    for (auto& sum : sums) sum = hn::Set(tag, run.points[i].constant);
    for (const int64_t end = run.points[i].end; k < end; ++k) {
      const auto weight = hn::Set(tag, run.taps[k].weight);
      for (int v = 0; v < Vectors; ++v) {
        const auto term = hn::Mul(weight, hn::LoadU(tag, source + run.taps[k].offset + v * kLanes));
        sums[v] = TakesMax ? hn::IfThenElse(hn::Gt(term, sums[v]), term, sums[v])
                           : hn::Add(sums[v], term);
      }
    }
    if (kLanes * Vectors == 1 || run.target_channel_stride == 1) {
      for (int v = 0; v < Vectors; ++v) hn::StoreU(sums[v], tag, target + v * kLanes);
    } else {
      Real values[kLanes * Vectors];
      for (int v = 0; v < Vectors; ++v) hn::StoreU(sums[v], tag, values + v * kLanes);
      for (int c = 0; c < kLanes * Vectors; ++c) target[c * run.target_channel_stride] = values[c];
    }
  }
}

template <bool TakesMax, class Real>
HWY_INLINE void apply(const PointTaps<Real> run) {
  int64_t channel = 0;
  if (run.source_channel_stride == 1) {
    const hn::ScalableTag<Real> tag;
    constexpr int kLanes = hn::MaxLanes(tag);
    for (; channel + 4 * kLanes <= run.channels; channel += 4 * kLanes) {
      apply_to_channels<TakesMax, 4>(tag, run, channel);
    }
    for (; channel < run.channels && run.channels >= kLanes; channel += kLanes) {
      apply_to_channels<TakesMax, 1>(tag, run, std::min(channel, run.channels - kLanes));
    }
  }
  for (; channel < run.channels; ++channel) {
    apply_to_channels<TakesMax, 1>(hn::CappedTag<Real, 1>(), run, channel);
  }
}

void apply_floats(const PointTaps<float>& run) {
  run.takes_max ? apply<true>(run) : apply<false>(run);
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(apply_floats);

void apply_point_taps(const PointTaps<float>& run) {
  HWY_DYNAMIC_DISPATCH(apply_floats)(run);
}

void apply_point_taps(const PointTaps<double>& run) {
  run.takes_max ? HWY_NAMESPACE::apply<true>(run) : HWY_NAMESPACE::apply<false>(run);
}

}  // namespace ndops::cpu
#endif
