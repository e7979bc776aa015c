#include "core/slots/ctc.h"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

/// A warp a sequence. Its lanes vote on which of their steps start a token.
__global__ void collapse(CtcPaths paths) {
  const int lane = lane_in_warp();
  for (const int64_t item : thread_items(paths.batch * kWarpSize)) {
    const int64_t sequence = item / kWarpSize;
    const int64_t first = sequence * paths.steps;
    const int64_t length = paths.length(sequence);
    int32_t count = 0;
    double sum = 0;
    for (int64_t step = lane; step - lane < length; step += kWarpSize) {
      const float score = step < length ? paths.scores[first + step] : 0;
      const bool starts = step < length && paths.starts_token(sequence, step);
      const unsigned votes = __ballot_sync(kAllLanes, starts);
      if (starts) {
        const int64_t place = first + count + __popc(votes & ((1U << lane) - 1));
        paths.tokens[place] = paths.classes[first + step];
        paths.token_scores[place] = score;
      }
      count += __popc(votes);
      sum += score;
    }
    for (int64_t place = int64_t{count} + lane; place < paths.steps; place += kWarpSize) {
      paths.tokens[first + place] = -1;
      paths.token_scores[first + place] = 0;
    }
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
      sum += __shfl_xor_sync(kAllLanes, sum, distance);
    }
    if (lane != 0) continue;
    paths.counts[sequence] = count;
    paths.path_scores[sequence] = static_cast<float>(sum);
  }
}

void collapse_paths(const LaunchContext& context, const CtcPaths& paths) {
  launch(context, thread_for_each(paths.batch * kWarpSize), collapse, paths);
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::collapse_paths, collapse_paths);

}  // namespace ndops::cuda
