#include "core/slots/random.h"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

template <class T>
__global__ void draw_groups(Draw draw, int64_t groups, const double* __restrict__ parameters,
                            int64_t parameter_count, T* __restrict__ result, int64_t size) {
  for (const int64_t group : thread_items(groups)) {
    draw_group(draw, group, parameters, parameter_count, result, size);
  }
}

void draw(const LaunchContext& context, const Draw& draw, const Tensor& parameters,
          const Tensor& result) {
  const double* const given = parameters.defined() ? parameters.data<double>() : nullptr;
  dispatch<kDrawnTypes>(result.dtype(), [&]<class T>() {
    const int64_t groups = ceil_divide(result.size(), int64_t{draw.group_size<T>()});
    launch(context, thread_for_each(groups), draw_groups<T>, draw, groups, given, parameters.size(),
           result.mutable_data<T>(), result.size());
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::draw, draw);

}  // namespace ndops::cuda
