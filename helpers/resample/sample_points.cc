#include <algorithm>

#include "core/allocator.h"
#include "core/integer_math.h"
#include "core/slots/point_sampling.h"
#include "helpers/resample/point_taps.h"

namespace ndops::cpu {
namespace {

/// Few enough that their taps stay in the first cache while the channels go by.
constexpr int64_t kRunPoints = 128;

/// Collects the taps that a sampler visits.
template <class Real>
struct TapList {
  using Tap = typename PointTaps<Real>::Tap;

  void operator()(int64_t offset, Real weight) {
    if (count == taps.size()) grow();
    taps[count++] = {offset, weight};
  }

  [[gnu::noinline]] void grow() {
    Scratch<Tap> larger(2 * count);
    std::copy_n(taps.data(), count, larger.data());
    taps = std::move(larger);
  }

  Scratch<Tap> taps{4 * kRunPoints};
  int64_t count = 0;
};

template <class Real>
void sample_runs(const Tensor& source, const PointSampling& sampling, const Tensor& target,
                 int64_t begin, int64_t end) {
  const Strides& strides = target.strides();
  const int64_t runs = ceil_divide(target.dim(1), kRunPoints);
  TapList<Real> list;
  typename PointTaps<Real>::Point points[kRunPoints];
  for (int64_t item = begin; item < end; ++item) {
    const int64_t group = item / runs;
    const int64_t first = item % runs * kRunPoints;
    const int64_t count = std::min(kRunPoints, target.dim(1) - first);
    list.count = 0;
    const auto collect = [&](const auto& sampler) {
      for (int64_t i = 0; i < count; ++i) {
        const Real constant = sampler.template taps<Real>(group, first + i, list);
        points[i] = {list.count, constant};
      }
    };
    std::visit(collect, sampling.sampler);
    apply_point_taps(
        PointTaps<Real>{list.taps.data(), points, count, sampling.takes_max(), target.dim(2),
                        source.data<Real>(), sampling.channel_stride,
                        target.mutable_data<Real>() + group * strides[0] + first * strides[1],
                        strides[1], strides[2]});
  }
}

void sample_points(const LaunchContext& context, const Tensor& source,
                   const PointSampling& sampling, const Tensor& target) {
  constexpr int64_t kGrainElements = 8 << 10;
  const int64_t runs = target.dim(0) * ceil_divide(target.dim(1), kRunPoints);
  const int64_t grain = ceil_divide(kGrainElements, target.size() / runs);
  dispatch<kSampledTypes>(target.dtype(), [&]<class Real>() {
    context.parallel_for(runs, grain, [&](int64_t begin, int64_t end) {
      sample_runs<Real>(source, sampling, target, begin, end);
    });
  });
}

}  // namespace

REGISTER_HELPER(helpers::sample_points, cpu, sample_points);

}  // namespace ndops::cpu
