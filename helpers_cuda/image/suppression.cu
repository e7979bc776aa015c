// A block thins out one list. Each turn scores what is left anew and finds its best, so the work is
// the picks times the boxes, with no sorting and no matrix of overlaps. That serves every rule, but
// for many plain picks thinning.cuh is faster.

#include "core/slots/suppression.h"
#include "helpers_cuda/image/thinning.cuh"

namespace ndops::cuda {
namespace {

struct Lists {
  const float* boxes;
  const float* scores;
  int64_t lists;
  int64_t classes;
  int64_t count;
};

struct ListCandidates {
  Lists all;
  bool centred;

  __device__ float score(int64_t i) const { return all.scores[i]; }
  __device__ Candidate operator()(int64_t i) const {
    const int64_t list = i / all.count;
    const int64_t box = list / all.classes * all.count + i % all.count;
    return {list, 0, score(i), Extent::of(all.boxes + 4 * box, centred), 0};
  }
};

constexpr int32_t kNoBox = INT32_MAX;

__device__ PickedBox better(PickedBox a, PickedBox b) {
  return b.score > a.score || (b.score == a.score && b.index < a.index) ? b : a;
}

__device__ PickedBox best_in_block(PickedBox mine) {
  constexpr int kWarps = kBlockThreads / kWarpSize;
  __shared__ PickedBox of_warps[kWarps];
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    mine = better(mine, {__shfl_xor_sync(kAllLanes, mine.index, distance),
                         __shfl_xor_sync(kAllLanes, mine.score, distance)});
  }
  if (lane_in_warp() == 0) of_warps[warp_in_block()] = mine;
  __syncthreads();
  for (const auto& of_warp : of_warps) mine = better(mine, of_warp);
  __syncthreads();
  return mine;
}

/// Each thread alone reads and writes its own elements of `current`.
__global__ void thin_lists(Lists all, Suppression rule, float* __restrict__ current,
                           PickedBox* __restrict__ picks, int64_t* __restrict__ counts) {
  for (const int64_t list : block_items(all.lists)) {
    const float* const boxes = all.boxes + list / all.classes * all.count * 4;
    float* const scores = current + list * all.count;
    int32_t latest = kNoBox;
    int64_t picked = 0;
    for (; picked < rule.limit; ++picked) {
      PickedBox best{kNoBox, -INFINITY};
      for (int64_t i = thread_in_block(); i < all.count; i += kBlockThreads) {
        float score = picked == 0 ? all.scores[list * all.count + i] : scores[i];
        if (picked > 0 && score > rule.score_threshold) {
          score = i == latest ? -INFINITY : rule.rescored(score, boxes, all.count, i, latest);
        }
        scores[i] = score;
        if (score > rule.score_threshold) best = better(best, {static_cast<int32_t>(i), score});
      }
      best = best_in_block(best);
      latest = best.index;
      if (latest == kNoBox) break;
      if (thread_in_block() == 0) picks[list * rule.limit + picked] = best;
    }
    if (thread_in_block() == 0) counts[list] = picked;
  }
}

__global__ void gather_scores(const float* scores, const int64_t* picks, int64_t count,
                              float* picked) {
  for (const int64_t i : thread_items(count)) picked[i] = scores[picks[i]];
}

PickedBoxes pick_in_order(const LaunchContext& context, const Lists& all, const Suppression& rule) {
  const Tensor picks =
      pick_candidates(context, ListCandidates{all, rule.centred}, all.lists * all.count, rule);
  const Tensor picked = Tensor::empty(DType::float32, {picks.size()}, context.device);
  launch(context, thread_for_each(picks.size()), gather_scores, all.scores, picks.data<int64_t>(),
         picks.size(), picked.mutable_data<float>());
  const Tensor numbers = picks.to(Device{}, context);
  const Tensor scores = picked.to(Device{}, context);
  PickedBoxes result(all.lists);
  for (int64_t i = 0; i < numbers.size(); ++i) {
    const int64_t number = numbers.data<int64_t>()[i];
    result[number / all.count].push_back(
        {static_cast<int32_t>(number % all.count), scores.data<float>()[i]});
  }
  return result;
}

PickedBoxes suppress_boxes(const LaunchContext& context, const Tensor& boxes, const Tensor& scores,
                           const Suppression& rule) {
  const Lists all{boxes.data<float>(), scores.data<float>(), scores.dim(0) * scores.dim(1),
                  scores.dim(1), scores.dim(2)};
  constexpr int64_t kMostTurns = 64;
  if (rule.sigma == 0 && !rule.has_overlaps && rule.limit > kMostTurns) {
    return pick_in_order(context, all, rule);
  }
  const DeviceScratch<float> current(context, scores.size());
  const DeviceScratch<PickedBox> picks(context, all.lists * rule.limit);
  const DeviceScratch<int64_t> counts(context, all.lists);
  launch(context, Grid{all.lists}, thin_lists, all, rule, current.data(), picks.data(),
         counts.data());

  CudaStream& stream = CudaStream::of(context);
  std::vector<int64_t> sizes(all.lists);
  stream.download(counts.data(), sizes.data(), sizes.size() * sizeof(int64_t));
  PickedBoxes result(all.lists);
  for (int64_t list = 0; list < all.lists; ++list) {
    if (sizes[list] == 0) continue;
    result[list].resize(sizes[list]);
    stream.download(picks.data() + list * rule.limit, result[list].data(),
                    sizes[list] * sizeof(PickedBox));
  }
  return result;
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::suppress_boxes, suppress_boxes);

}  // namespace ndops::cuda
