#include "core/slots/suppression.h"

#include <algorithm>

#include "core/integer_math.h"
#include "helpers/image/kept_boxes.h"
#include "helpers/image/ranking.h"

namespace ndops::cpu {
namespace {

/// Tries the candidates from the best down.
void pick_in_order(const float* boxes, const float* scores, int64_t count, const Suppression& rule,
                   std::vector<PickedBox>& picks) {
  const Ranking ranking = Ranking::of_scores(scores, count, rule.score_threshold);
  KeptBoxes kept(std::min(rule.limit, ranking.size()), rule.overlap_threshold);
  for (int64_t i = 0; i < ranking.size() && !kept.is_full(); ++i) {
    const int32_t index = ranking[i];
    if (kept.admit(Extent::of(boxes + int64_t{4} * index, rule.centred))) {
      picks.push_back({index, scores[index]});
    }
  }
}

/// Scores all that is left anew after each pick, which serves every rule.
void pick_by_rescoring(const float* boxes, const float* scores, int64_t count,
                       const Suppression& rule, std::vector<PickedBox>& picks) {
  const Scratch<PickedBox> left(count);
  PickedBox* end = left.data();
  for (int32_t i = 0; i < count; ++i) {
    if (scores[i] > rule.score_threshold) *end++ = {i, scores[i]};
  }
  while (end != left.data() && std::ssize(picks) < rule.limit) {
    const PickedBox best = *std::ranges::max_element(left.data(), end, {}, &PickedBox::score);
    picks.push_back(best);
    for (const PickedBox box : std::span(left.data(), std::exchange(end, left.data()))) {
      const float score = rule.rescored(box.score, boxes, count, box.index, best.index);
      if (box.index != best.index && score > rule.score_threshold) *end++ = {box.index, score};
    }
  }
}

PickedBoxes suppress_boxes(const LaunchContext& context, const Tensor& boxes, const Tensor& scores,
                           const Suppression& rule) {
  constexpr int64_t kGrainScores = 4096;
  const int64_t count = scores.dim(2);
  const auto pick = rule.sigma > 0 || rule.has_overlaps ? pick_by_rescoring : pick_in_order;
  PickedBoxes picks(scores.size() / count);
  const auto pick_lists = [&](int64_t begin, int64_t end) {
    for (int64_t list = begin; list < end; ++list) {
      pick(boxes.data<float>() + list / scores.dim(1) * count * 4,
           scores.data<float>() + list * count, count, rule, picks[list]);
    }
  };
  context.parallel_for(std::ssize(picks), ceil_divide(kGrainScores, count), pick_lists);
  return picks;
}

}  // namespace

REGISTER_HELPER(helpers::suppress_boxes, cpu, suppress_boxes);

}  // namespace ndops::cpu
