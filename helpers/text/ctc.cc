#include "core/slots/ctc.h"

#include <algorithm>

namespace ndops::cpu {
namespace {

void collapse_paths(const LaunchContext& /*context*/, const CtcPaths& paths) {
  std::fill_n(paths.tokens, paths.batch * paths.steps, -1);
  std::fill_n(paths.token_scores, paths.batch * paths.steps, 0.0F);
  for (int64_t sequence = 0; sequence < paths.batch; ++sequence) {
    const int64_t first = sequence * paths.steps;
    int32_t count = 0;
    double sum = 0;
    for (int64_t step = 0; step < paths.length(sequence); ++step) {
      sum += paths.scores[first + step];
      if (!paths.starts_token(sequence, step)) continue;
      paths.tokens[first + count] = paths.classes[first + step];
      paths.token_scores[first + count++] = paths.scores[first + step];
    }
    paths.counts[sequence] = count;
    paths.path_scores[sequence] = static_cast<float>(sum);
  }
}

}  // namespace

REGISTER_HELPER(helpers::collapse_paths, cpu, collapse_paths);

}  // namespace ndops::cpu
