#include <array>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "core/slots/create.h"
#include "core/slots/selection.h"
#include "helpers_cuda/index/sort_rows.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

struct AddCounts {
  __host__ __device__ int64_t operator()(int64_t a, int64_t b) const { return a + b; }
};

struct MaskShape {
  int64_t size;
  int rank;
  std::array<Divider, kMaxRank> axes;
};

/// `lanes` is a multiple of the warp's size, so that all lanes of a warp vote together.
__global__ void count_in_warps(const uint8_t* __restrict__ mask, int64_t size, int64_t lanes,
                               int64_t* __restrict__ counts) {
  for (const int64_t i : thread_items(lanes)) {
    const unsigned votes = __ballot_sync(kAllLanes, i < size && mask[i] != 0);
    if (lane_in_warp() == 0) counts[i / kWarpSize] = __popc(votes);
  }
}

__global__ void list_indices(const uint8_t* __restrict__ mask, MaskShape shape, int64_t lanes,
                             const int64_t* __restrict__ before, int64_t* __restrict__ result) {
  for (const int64_t i : thread_items(lanes)) {
    const bool is_set = i < shape.size && mask[i] != 0;
    const unsigned earlier = __ballot_sync(kAllLanes, is_set) & ((1U << lane_in_warp()) - 1);
    if (!is_set) continue;
    int64_t* const index = result + (before[i / kWarpSize] + __popc(earlier)) * shape.rank;
    int64_t rest = i;
    for (int axis = shape.rank - 1; axis >= 0; --axis) {
      const auto [quotient, remainder] = shape.axes[axis].divide(rest);
      index[axis] = remainder;
      rest = quotient;
    }
  }
}

void nonzero(const LaunchContext& context, const Tensor& mask,
             FunctionRef<Tensor(int64_t count)> allocate) {
  const auto* const bytes = reinterpret_cast<const uint8_t*>(mask.bytes());
  // One warp more than the mask needs, whose place in the scan is the total.
  const int64_t warps = ceil_divide(mask.size(), kWarpSize) + 1;
  const int64_t lanes = warps * kWarpSize;
  const DeviceScratch<int64_t> before(context, warps);
  launch(context, thread_for_each(lanes), count_in_warps, bytes, mask.size(), lanes, before.data());
  run_cub(context, [&](void* storage, size_t& storage_bytes, cudaStream_t stream) {
    return cub::DeviceScan::ExclusiveScan(storage, storage_bytes, before.data(), AddCounts{},
                                          int64_t{0}, warps, stream);
  });
  const Tensor result = allocate(before.read(context, warps - 1));
  if (result.size() == 0) return;
  MaskShape shape{mask.size(), mask.rank(), {}};
  for (int axis = 0; axis < mask.rank(); ++axis) shape.axes[axis] = Divider(mask.dim(axis));
  launch(context, thread_for_each(lanes), list_indices, bytes, shape, lanes, before.data(),
         result.mutable_data<int64_t>());
}

/// The sort is stable, so a row's first equal is the earliest in `order` that does not precede it.
__global__ void find_firsts(RowOrder precedes, bool equal_nan, const int64_t* __restrict__ order,
                            int64_t count, int64_t* __restrict__ firsts) {
  for (const int64_t i : thread_items(count)) {
    const int64_t row = order[i];
    int64_t low = equal_nan || !precedes.has_nan(row) ? 0 : i;
    for (int64_t high = i; low < high;) {
      const int64_t middle = low + (high - low) / 2;
      if (precedes(order[middle], row)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    firsts[row] = order[low];
  }
}

void match_rows(const LaunchContext& context, const Tensor& rows, bool equal_nan,
                const Tensor& order, const Tensor& firsts) {
  sort_rows(context, rows, order);
  launch(context, thread_for_each(order.size()), find_firsts, RowOrder(rows), equal_nan,
         order.data<int64_t>(), order.size(), firsts.mutable_data<int64_t>());
}

}  // namespace

void sort_rows(const LaunchContext& context, const Tensor& rows, const Tensor& order) {
  helpers::progression(context, {}, order);
  run_cub(context, [&](void* storage, size_t& bytes, cudaStream_t stream) {
    return cub::DeviceMergeSort::StableSortKeys(storage, bytes, order.mutable_data<int64_t>(),
                                                order.size(), RowOrder(rows), stream);
  });
}

REGISTER_CUDA_HELPER(helpers::nonzero, nonzero);
REGISTER_CUDA_HELPER(helpers::match_rows, match_rows);

}  // namespace ndops::cuda
