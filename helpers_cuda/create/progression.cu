#include "core/slots/create.h"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

template <class T>
__global__ void write_numbers(Progression numbers, T* __restrict__ result, int64_t size) {
  for (const int64_t i : thread_items(size)) result[i] = numbers.at<T>(i);
}

void progression(const LaunchContext& context, const Progression& numbers, const Tensor& result) {
  dispatch<kProgressionTypes>(result.dtype(), [&]<class T>() {
    launch(context, thread_for_each(result.size()), write_numbers<T>, numbers,
           result.mutable_data<T>(), result.size());
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::progression, progression);

}  // namespace ndops::cuda
