#include "core/slots/point_sampling.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

/// A thread makes one element. Neighbouring threads take whichever of channels and points lie next
/// to each other in the source.
struct Elements {
  int64_t count;
  bool channels_inner;
  Divider inner;
  Divider outer;
  int64_t source_channel_stride;
  int64_t group_stride;
  int64_t point_stride;
  int64_t channel_stride;
  bool takes_max;
};

template <class Real, class Sampler>
__global__ void sample_elements(const Real* __restrict__ source, Sampler sampler, Elements elements,
                                Real* __restrict__ target) {
  for (const int64_t item : thread_items(elements.count)) {
    const auto [line, inner] = elements.inner.divide(item);
    const auto [group, outer] = elements.outer.divide(line);
    const int64_t channel = elements.channels_inner ? inner : outer;
    const int64_t point = elements.channels_inner ? outer : inner;
    const Real* const plane = source + channel * elements.source_channel_stride;
    Real total = elements.takes_max ? -INFINITY : 0;
    const auto include = [&](Real term) {
      total = !elements.takes_max ? total + term : term > total ? term : total;
    };
    const auto visit = [&](int64_t offset, Real weight) { include(weight * plane[offset]); };
    include(sampler.template taps<Real>(group, point, visit));
    target[group * elements.group_stride + point * elements.point_stride +
           channel * elements.channel_stride] = total;
  }
}

void sample_points(const LaunchContext& context, const Tensor& source,
                   const PointSampling& sampling, const Tensor& target) {
  const bool channels_inner = sampling.channel_stride == 1;
  const Elements elements{target.size(),
                          channels_inner,
                          Divider(target.dim(channels_inner ? 2 : 1)),
                          Divider(target.dim(channels_inner ? 1 : 2)),
                          sampling.channel_stride,
                          target.strides()[0],
                          target.strides()[1],
                          target.strides()[2],
                          sampling.takes_max()};
  const auto sample = [&]<class Sampler>(const Sampler& sampler) {
    dispatch<kSampledTypes>(target.dtype(), [&]<class Real>() {
      launch(context, thread_for_each(elements.count), sample_elements<Real, Sampler>,
             source.data<Real>(), sampler, elements, target.mutable_data<Real>());
    });
  };
  std::visit(sample, sampling.sampler);
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::sample_points, sample_points);

}  // namespace ndops::cuda
