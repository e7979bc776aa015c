// Sorting the ids lets one thread fold each result in order, without atomics, as the CPU does.

#include "core/slots/segments.h"
#include "core/slots/sort.h"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

template <class T>
__global__ void fold_sorted(helpers::SegmentFolding folding, const T* __restrict__ x, int64_t rows,
                            int64_t width, const int64_t* __restrict__ ids,
                            const int64_t* __restrict__ order, int64_t size,
                            T* __restrict__ result) {
  using Total = folds::Running<T>;
  for (const int64_t i : thread_items(size)) {
    const int64_t segment = i / width;
    int64_t first = 0;
    for (int64_t end = rows; first < end;) {
      const int64_t middle = first + (end - first) / 2;
      if (ids[middle] < segment) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    auto total = folds::identity<Total>(folding.fold);
    int64_t next = first;
    for (; next < rows && ids[next] == segment; ++next) {
      total = folds::combine<Total>(folding.fold, total, x[order[next] * width + i % width]);
    }
    if (next > first) result[i] = folding.finish<T>(total, next - first);
  }
}

void fold_segments(const LaunchContext& context, const helpers::SegmentFolding& folding,
                   const Tensor& x, const Tensor& ids, const Tensor& result) {
  const Shape row{1, ids.size()};
  const Tensor sorted = Tensor::empty(DType::int64, row, context.device);
  const Tensor order = Tensor::empty(DType::int64, row, context.device);
  helpers::sort_rows(context, ids.reshape(row), false, sorted, order);
  dispatch<kFoldingTypes>(x.dtype(), [&]<class T>() {
    launch(context, thread_for_each(result.size()), fold_sorted<T>, folding, x.data<T>(), x.dim(0),
           x.dim(1), sorted.data<int64_t>(), order.data<int64_t>(), result.size(),
           result.mutable_data<T>());
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::fold_segments, fold_segments);

}  // namespace ndops::cuda
