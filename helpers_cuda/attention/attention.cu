// Two products by cuBLAS, with all the scores stored between them.

#include <numeric>

#include "core/slots/attention.h"
#include "core/slots/linalg.h"
#include "helpers_cuda/reduce/teams.cuh"

namespace ndops::cuda {
namespace {

/// Turns each row of products into weights. `mask` is null or has the products' layout.
template <class T>
__global__ void weigh_rows(T* products, const T* __restrict__ mask, int64_t rows, int64_t queries,
                           int64_t keys, helpers::Scoring scoring) {
  const auto softcap = static_cast<T>(scoring.softcap);
  for (const int64_t row : team_items<kWarpSize>(rows)) {
    T* scores = products + row * keys;
    const int64_t visible = scoring.visible_keys(row % queries, keys);
    for (const int64_t key : member_items<kWarpSize>(keys)) {
      T score = scores[key] * static_cast<T>(scoring.scale);
      if (softcap > 0) score = softcap * std::tanh(score / softcap);
      if (mask != nullptr) score += mask[row * keys + key];
      scores[key] = key < visible ? score : folds::identity<T>(Fold::max);
    }
    softmax_line(StreamedLine<kWarpSize, T>(scores, keys, 1), scores, 1, false,
                 scoring.zero_masked_rows);
  }
}

void attention(const LaunchContext& context, const helpers::AttentionTensors& tensors,
               const helpers::Scoring& scoring) {
  const Tensor& result = tensors.result;
  const int64_t keys = tensors.key.dim(-2);
  Shape swapped = Shape::filled(result.rank(), 0);
  std::iota(swapped.begin(), swapped.end(), 0);
  std::swap(swapped[result.rank() - 2], swapped.back());
  Shape shape = result.shape();
  shape.back() = keys;

  const Tensor weights = Tensor::empty(result.dtype(), shape, context.device);
  helpers::matmul(context, tensors.query, tensors.key.permute(swapped), weights);
  const Tensor mask = tensors.mask.contiguous(context);
  const int64_t rows = weights.size() / keys;
  dispatch<kFoldingFloats>(result.dtype(), [&]<class T>() {
    launch(context, thread_for_each(rows * kWarpSize), weigh_rows<T>, weights.mutable_data<T>(),
           data_or_null<T>(mask), rows, result.dim(-2), keys, scoring);
  });
  const Tensor dense = result.is_contiguous()
                           ? result
                           : Tensor::empty(result.dtype(), result.shape(), context.device);
  helpers::matmul(context, weights, tensors.value, dense);
  result.copy_from(dense, context);
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::attention, attention);

}  // namespace ndops::cuda
