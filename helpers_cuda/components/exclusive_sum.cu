#include "helpers_cuda/components/exclusive_sum.h"

#include <cub/device/device_scan.cuh>

#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

/// With its own sum, CUB picks a 64-bit kernel that spills registers.
struct Add {
  __host__ __device__ int64_t operator()(int64_t a, int64_t b) const { return a + b; }
};

}  // namespace

void exclusive_sum(const LaunchContext& context, int64_t* numbers, int64_t size) {
  run_cub(context, [&](void* storage, size_t& bytes, cudaStream_t stream) {
    return cub::DeviceScan::ExclusiveScan(storage, bytes, numbers, Add{}, int64_t{0}, size, stream);
  });
}

}  // namespace ndops::cuda
